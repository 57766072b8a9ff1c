import './shell.css';
import { Tooltip } from 'radix-ui';
import { type ReactNode, useLayoutEffect } from 'react';
import { commands } from '../commands';
import { CommandsContext } from '../commands/context';
import { useLayout } from '../state/layout';
import { readOnly } from '../state/service';
import { DialogHost } from '../ui/dialog';
import { ErrorBoundary } from '../ui/error-boundary';
import { Toasts } from '../ui/toast';
import { banners } from './banners';
import { Panes } from './panes';
import { StatusBar } from './status-bar';
import { TopBar } from './top-bar';

export function App(): ReactNode {
  const theme = useLayout((layout) => layout.theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <CommandsContext value={commands}>
      <Tooltip.Provider delayDuration={450} disableHoverableContent>
        <div className="app">
          <TopBar />
          {!readOnly && (
            <section className="banners" aria-label="Notices">
              {Object.entries(banners).map(([name, Banner]) => (
                <ErrorBoundary key={name}>
                  <Banner />
                </ErrorBoundary>
              ))}
            </section>
          )}
          <Panes />
          <StatusBar />
        </div>
        <DialogHost />
        <Toasts />
      </Tooltip.Provider>
    </CommandsContext>
  );
}
