/** The types of event that end a response on a WebSocket. */
export const LAST_EVENT = /^(error|response\.(completed|incomplete|failed|cancelled|done))$/;
