import type { ExchangeDetail } from '../../src/service/captures';
import { revealPlace, selectExchange } from '../state/selection';

interface TourStep {
  title: string;
  text: string;
  /** What the button that leads to this step says. */
  invitation: string;
  /** The exchange that it needs played. Without one, it is about the faulty exchange. */
  scene?: 'fix' | 'repair';
  show(exchange: ExchangeDetail): void;
}

const openIn =
  (tab: string): TourStep['show'] =>
  ({ id }) =>
    selectExchange(id, { tab });

/** The scripted reply gives its finish reason just before `[DONE]`. */
function showFinishReason({ id, frameCount }: ExchangeDetail): void {
  selectExchange(id, { tab: 'events' });
  revealPlace({ leg: 'reply', frame: frameCount - 2, path: ['choices', 0, 'finish_reason'] });
}

export const STEPS: TourStep[] = [
  {
    title: 'The fault',
    text: 'A scripted server answers 200, and yet an agent would show its reasoning as the answer, and stop without running its tool. The two findings say why.',
    invitation: 'Show the fault',
    show: openIn('blocks'),
  },
  {
    title: 'The byte',
    text: 'Every event is kept as it came. This one ends a tool call with `stop`, where it should say `tool_calls`.',
    invitation: 'Show the byte',
    show: showFinishReason,
  },
  {
    title: 'The fix',
    text: 'The same request, with the rules that the findings name. The reasoning is a block of its own, and the call would run. Changes shows each edit.',
    invitation: 'Fix and resend',
    scene: 'fix',
    show: openIn('blocks'),
  },
  {
    title: 'The self-repair',
    text: 'The server refused the next turn. With `--auto`, Midstream finds a form that it takes, and remembers it. The agent sees only the answer.',
    invitation: 'Send the next turn',
    scene: 'repair',
    show: openIn('attempts'),
  },
  {
    title: 'The fixture',
    text: 'Any exchange can be kept as a test that replays its very bytes, with no key or server. For your own agent, run `midstream run --local -- codex`.',
    invitation: 'Keep the fault',
    show: openIn('blocks'),
  },
];
