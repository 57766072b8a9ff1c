import './welcome.css';
import { type ReactNode, useState } from 'react';
import { TextSetting } from '../settings/text-setting';
import { useEngine } from '../state/engine';
import { Disclosure } from '../ui/disclosure';
import { Segmented } from '../ui/fields';
import { LocalSetup } from './local-setup';
import { type Agent, manualCommand, RECIPES, SHELL } from './recipes';
import { Snippet } from './snippet';

const AGENTS = Object.entries(RECIPES).map(([value, { title }]) => ({ value: value as Agent, label: title }));

/** What to paste to send each agent through this proxy. */
export function AgentSetup(): ReactNode {
  const state = useEngine((engine) => engine.state);
  const [agent, setAgent] = useState<Agent>('codex');
  const { program } = RECIPES[agent];
  return (
    <div className="stack agent-setup">
      <Segmented label="Agent" value={agent} options={AGENTS} onChange={setAgent} />
      {agent !== 'sdk' && (
        <>
          <h3>On a model on this machine</h3>
          <LocalSetup agent={agent} />
          <h3>On the service that it already uses</h3>
        </>
      )}
      <Snippet lead={agent === 'sdk'} text={`midstream run -- ${program}`} />
      <p className="faint">
        This sets the proxy and its certificate for that one process. Your configuration and system trust stay as they
        are.
      </p>
      {state?.proxy && state.ca && (
        <Disclosure key={String(agent === 'sdk')} summary="Or set it up by hand" startOpen={agent === 'sdk'}>
          <div className="stack">
            <Snippet text={manualCommand(agent, SHELL, state.proxy, state.ca)} />
            <p className="soft">
              As a base URL, <code>{new URL(state.proxy).origin}</code> leads to this server:
            </p>
            <TextSetting
              name="upstream"
              label="Default upstream"
              example="http://127.0.0.1:8080"
              saved={state.settings.upstream}
            />
          </div>
        </Disclosure>
      )}
    </div>
  );
}
