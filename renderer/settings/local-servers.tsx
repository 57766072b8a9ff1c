import { Check, Radar } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Route } from '../../src/model/settings';
import { service } from '../state/service';
import { changeSettings } from '../state/settings';
import { ActionButton } from '../ui/action-button';
import { Badge } from '../ui/badge';
import { Failure, Items, Section, TaskButton, useTask } from '../ui/form';
import { unusedName } from './unused-name';

function addRoute({ name, url }: Route): Promise<void> {
  return changeSettings(({ routes }) => {
    const taken = routes.map((route) => route.name);
    return { routes: [...routes, { name: unusedName(name, taken), url }] };
  });
}

/** Nothing is contacted until the user asks. */
export function LocalServers({ routes }: { routes: Route[] }): ReactNode {
  const [found, setFound] = useState<Route[] | null>(null);
  const search = useTask(async () => setFound(await service.findLocalServers()));
  return (
    <Section title="Servers on this machine">
      <div className="row">
        <p className="grow soft">Looks for llama.cpp, Ollama, vLLM and LM Studio on their usual ports.</p>
        <TaskButton task={search} icon={Radar}>
          Find local servers
        </TaskButton>
      </div>
      <Failure message={search.error} />
      <div aria-live="polite">
        {found && (
          <Items empty="None answered. If yours is on another port, add it as a route.">
            {found.map((server) => (
              <li key={server.url} className="row">
                <strong>{server.name}</strong>
                <code className="grow faint">{server.url}</code>
                {routes.some(({ url }) => url === server.url) ? (
                  <Badge tone="ok" icon={Check}>
                    has a route
                  </Badge>
                ) : (
                  <ActionButton action={() => addRoute(server)}>Add as a route</ActionButton>
                )}
              </li>
            ))}
          </Items>
        )}
      </div>
    </Section>
  );
}
