import { UserError } from '../model/errors';
import type { HeaderList } from '../model/headers';

/** Why the proxy itself answers a request, with the status to answer it with. */
export class Refusal extends UserError {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: HeaderList = [],
  ) {
    super(message);
  }
}
