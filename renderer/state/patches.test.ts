import { beforeEach, expect, test, vi } from 'vitest';
import { reloadList, useList } from './list';
import { applyPatches } from './patches';
import { reloadExchange, selectExchange, useSelection } from './selection';
import { service } from './service';

vi.mock('./service', () => ({ service: { listExchanges: vi.fn(), getExchange: vi.fn() } }));

const summary = (id, outcome = 'complete') => ({ id, outcome, status: 200 });
const patch = (id, outcome?) => ({ type: 'exchange', summary: summary(id, outcome) });

beforeEach(async () => {
  service.listExchanges.mockResolvedValue({ exchanges: [summary(1)], more: false });
  service.getExchange.mockResolvedValue(summary(1));
  selectExchange(1);
  await Promise.all([reloadList(), reloadExchange()]);
});

test('a patch that an answer overtook does not make an ended exchange live again', () => {
  applyPatches([patch(1, 'open')]);
  expect([useList.getState().exchanges, useSelection.getState().exchange]).toEqual([[summary(1)], summary(1)]);
});

test('an exchange that came and was deleted within one frame leaves no row', async () => {
  const listed = service.listExchanges.mock.calls.length;
  applyPatches([patch(2), { type: 'stale', what: 'exchanges' }]);
  await service.listExchanges.mock.results[listed].value;
  expect(useList.getState().exchanges).toEqual([summary(1)]);
});
