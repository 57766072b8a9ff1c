// A report as a list of checks that pass or fail, for a server's CI.
import { z } from 'zod';
import { UserError } from '../model/errors';
import { parseJson } from '../model/json';
import type { AgentResult, ProbeReport, ShapeResult } from '../service/probe';
import { unfenced, withoutComments } from '../wire/hand-edited';

/** From the gravest: an agent that nothing repairs, an agent that needs repairs, a shape that is refused or lost. */
export type Level = 'fails' | 'repairs' | 'shapes';

export interface Grade {
  group: string;
  id: string;
  title: string;
  outcome: 'passed' | 'failed' | 'skipped';
  message: string;
  curl?: string;
}

const BASELINE = z.object({
  agents: z.array(z.object({ id: z.string(), verdict: z.string(), repairs: z.array(z.object({ rule: z.string() })) })),
  results: z.array(z.object({ id: z.string(), api: z.string(), accepted: z.boolean(), fix: z.unknown() })),
});

export type Baseline = z.infer<typeof BASELINE>;

export function readBaseline(text: string, name: string): Baseline {
  const json = parseJson(withoutComments(unfenced(text)));
  const { data } = BASELINE.safeParse(json);
  if (data) return data;
  const fault = json === undefined ? 'is not valid JSON' : "lacks a report's `agents` and `results`";
  throw new UserError(`${name} ${fault}. A baseline is what \`midstream probe --format json\` prints.`);
}

const KNOWN = 'Known from the baseline.';

function gradeAgent(agent: AgentResult, level: Level, baseline: Baseline | undefined): Grade {
  const { id, title, verdict, problems, repairs, translated } = agent;
  const problem = verdict === 'repaired' ? problems.find(({ curl }) => curl) : problems.at(-1);
  const grade = {
    group: 'agents',
    id,
    title,
    message: problems.map(({ message }) => message).join(' '),
    curl: problem?.curl,
  };
  if (verdict === 'works') return { ...grade, outcome: 'passed' };
  if (verdict === 'inconclusive') return { ...grade, outcome: 'skipped' };
  if (verdict === 'repaired' && level === 'fails') return { ...grade, outcome: 'passed' };
  const old = baseline?.agents.find((each) => each.id === id);
  const hadEachRepair = repairs.every(({ rule }) => old?.repairs.some((each) => each.rule === rule));
  if (old?.verdict === 'fails' || (verdict === 'repaired' && hadEachRepair))
    return { ...grade, outcome: 'skipped', message: `${KNOWN} ${grade.message}` };
  // A server need not have every API, unless it had this one before.
  return { ...grade, outcome: verdict === 'repaired' && translated && !old ? 'skipped' : 'failed' };
}

function gradeShape(result: ShapeResult, level: Level, baseline: Baseline | undefined): Grade {
  const { id, api, title, accepted, fix, detail, curl } = result;
  const grade = { group: api, id, title, message: detail, curl };
  if (accepted && !fix) return { ...grade, outcome: 'passed' };
  const old = baseline?.results.find((each) => each.id === id && each.api === api);
  if (old && (!old.accepted || (accepted && old.fix)))
    return { ...grade, outcome: 'skipped', message: `${KNOWN} ${detail}` };
  const lacksApi = id === 'plain' && !fix && !old;
  return { ...grade, outcome: level === 'shapes' && !lacksApi ? 'failed' : 'skipped' };
}

export const gradesOf = ({ agents, results }: ProbeReport, level: Level, baseline?: Baseline): Grade[] => [
  ...agents.map((agent) => gradeAgent(agent, level, baseline)),
  ...results.map((result) => gradeShape(result, level, baseline)),
];
