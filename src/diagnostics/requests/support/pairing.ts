export const NO_RESULT =
  /without `?tool_result|followed by tool messages|No tool output found|number of function (response parts|calls and responses)|Expected toolResult|did not have response|tool_result.{0,40}(beginning|immediately)|function (response|call) turn comes immediately|tool call result does not follow|missing.{0,20}tool.{0,10}(result|response|output)/i;

/** Servers say this also of a result that is only too far from its call. */
export const NO_CALL =
  /unexpected `?tool_use_id|must be a response to a prece+ding|No tool call found|tool.?(call.?)?id.{0,60}not found|Unexpected (role 'tool'|tool call id)|function response turn comes immediately|toolResult blocks.{0,60}exceeds|single result|no previous assistant message with a tool call/i;
