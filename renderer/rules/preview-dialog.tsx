import { Equal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { JsonObject } from '../../src/model/json';
import type { RuleInfo, RulePreview } from '../../src/service/rules';
import { service } from '../state/service';
import { Button } from '../ui/button';
import { closeDialog, Dialog } from '../ui/dialog';
import { DiffView } from '../ui/diff-view';
import { plural } from '../ui/format';
import { EmptyState, Loaded } from '../ui/states';
import { attempt } from '../ui/toast';
import { useQuery } from '../ui/use-query';
import { toggleRule } from './actions';

interface Trial {
  rule: string;
  options: JsonObject;
}

function Diffs({ id, trial }: { id: number; trial: Trial }): ReactNode {
  const query = useQuery(() => service.previewDiff({ id, ...trial }), []);
  return (
    <Loaded query={query}>
      {(diffs) =>
        diffs.map(({ leg, before, after }) => (
          <div key={leg} className="fill">
            <h3 className="eyebrow preview-leg">{leg}</h3>
            <DiffView label={`The ${leg}, before and after`} before={before} after={after} />
          </div>
        ))
      }
    </Loaded>
  );
}

function Outcome({ preview: { examined, changed }, trial }: { preview: RulePreview; trial: Trial }): ReactNode {
  const [shown, setShown] = useState(changed[0]?.id);
  if (shown === undefined)
    return (
      <EmptyState icon={Equal} title="It would change nothing">
        It was tried on the last {plural(examined, 'exchange')}.
      </EmptyState>
    );
  return (
    <>
      <strong>
        It would change {changed.length} of the last {plural(examined, 'exchange')}.
      </strong>
      <div className="preview">
        <ul aria-label="Exchanges that it would change">
          {changed.map(({ id, changes }) => (
            <li key={id}>
              <button type="button" aria-current={id === shown} onClick={() => setShown(id)}>
                <span className="row">
                  <strong className="grow">#{id}</strong>
                  <span className="faint">
                    {plural(
                      changes.reduce((sum, { count }) => sum + count, 0),
                      'edit',
                    )}
                  </span>
                </span>
                <span className="mono faint truncate">{changes.flatMap(({ places }) => places).join(', ')}</span>
              </button>
            </li>
          ))}
        </ul>
        <div className="fill">
          <Diffs key={shown} id={shown} trial={trial} />
        </div>
      </div>
    </>
  );
}

export function PreviewDialog({
  rule,
  options,
  upstream,
}: {
  rule: RuleInfo;
  options: JsonObject;
  upstream: string | null;
}): ReactNode {
  const trial = { rule: rule.id, options };
  const query = useQuery(() => service.previewRule(trial), []);
  const switchOn = (): void => {
    closeDialog();
    void attempt(() => toggleRule({ ...trial, upstream, enabled: true }));
  };
  const footer = (
    <>
      <span className="grow faint">A preview changes no capture and sends nothing.</span>
      <Button variant="primary" onClick={switchOn}>
        Switch on {upstream ? `for ${upstream}` : 'everywhere'}
      </Button>
    </>
  );
  return (
    <Dialog title={`Preview: ${rule.title}`} size="full" footer={footer}>
      <Loaded query={query}>{(preview) => <Outcome preview={preview} trial={trial} />}</Loaded>
    </Dialog>
  );
}
