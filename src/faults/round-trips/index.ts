import { checkOnly, type Fault } from '../fault';
import { argumentsAltered } from './arguments-altered';
import { callWithoutResult } from './call-without-result';
import { blocksReordered, reasoningDropped, reasoningRenamed, signatureLost } from './reasoning-slips';

/** What a client did to earlier replies on their way back. */
export const roundTripFaults: Fault[] = [
  reasoningDropped,
  reasoningRenamed,
  signatureLost,
  blocksReordered,
  argumentsAltered,
  callWithoutResult,
].map(checkOnly);
