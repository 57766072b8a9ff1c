import './styles/tokens.css';
import './styles/base.css';
import './ui/controls.css';
import './ui/overlays.css';
import './ui/content.css';
import { createRoot } from 'react-dom/client';

const root = document.getElementById('root');
if (root) createRoot(root).render(<h1>Midstream</h1>);
