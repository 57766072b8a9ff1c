import { responsesToolFaults } from '../../apis/responses/faults';
import { checkOnly, type Fault } from '../fault';
import { describeTools } from './describe-tools';
import { dropHostedTools } from './drop-hosted-tools';
import { dropTools } from './drop-tools';
import { loosenStrictTools } from './loosen-strict-tools';
import { shortenToolNames } from './shorten-tool-names';
import { stableToolOrder } from './stable-tool-order';
import { toolsNotEnabled } from './tools-not-enabled';
import { uniqueToolNames } from './unique-tool-names';

/** Finds the tools as the client sent them, so it runs before they are changed. */
export const toolOrderFaults: Fault[] = [stableToolOrder];

export const toolFaults: Fault[] = [
  ...responsesToolFaults,
  dropHostedTools,
  dropTools,
  uniqueToolNames,
  shortenToolNames,
  describeTools,
  loosenStrictTools,
  checkOnly(toolsNotEnabled),
];
