import type { Rule } from '../rule';
import { refuseWebsocket } from './refuse-websocket';
import { repairResponsesStream } from './repair-responses-stream';

/** Errors and the shape of the stream come first, then what it says, and its ending last. */
export const replyRules: Rule[] = [refuseWebsocket, repairResponsesStream];
