// First, so that the engine answers while the other modules run.
import { firstRows } from './state/first-rows';
import './styles/tokens.css';
import './styles/base.css';
import './ui/controls.css';
import './ui/feedback.css';
import './ui/overlays.css';
import './ui/content.css';
import { createRoot } from 'react-dom/client';
import { commands } from './commands';
import { listenForCommands } from './commands/keys';
import { App } from './shell/app';
import { followTraffic } from './state/follow';
import { connect, reloadEverything } from './state/live';
import { keepSelectionInUrl } from './state/location';
import { readOnly } from './state/service';

keepSelectionInUrl();
followTraffic();
listenForCommands(commands);
if (readOnly) reloadEverything();
else connect();

const root = createRoot(document.getElementById('root') as HTMLElement);
void firstRows.then(() => root.render(<App />));
