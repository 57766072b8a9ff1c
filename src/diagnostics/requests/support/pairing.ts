import { anyOf } from './fault';

export const NO_RESULT = anyOf(
  /without `?tool_result|followed by tool messages|did not have response|No tool output found|Expected toolResult/,
  /number of function (response parts|calls and responses)|tool_result.{0,40}(beginning|immediately)/,
  /function (response|call) turn comes immediately|result (does not follow|not match)/,
  /missing.{0,20}tool.{0,10}(result|response|output)|tool.?results?.{0,10} (is |are )?missing/,
);

/** Servers say this also of a result that is only too far from its call. */
export const NO_CALL = anyOf(
  /unexpected `?tool_use_id|must be a response to a prece+ding|no previous assistant message with a tool call/,
  /No tool call found|tool.?(call.?)?id.{0,100}not found|Unexpected (role \W?(RoleEnum.)?tool|tool call id)/,
  /function response turn comes immediately|function_response\.name|result (does not follow|not match)/,
  /toolResult blocks.{0,60}(exceeds|duplicate)|single result|Duplicate value for 'tool_call_id/,
);
