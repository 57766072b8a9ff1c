import { setFilter } from '../state/list';
import { useSelection } from '../state/selection';
import { service } from '../state/service';

export async function playDemo(): Promise<void> {
  setFilter({});
  useSelection.setState({ following: true, tab: 'blocks' });
  await service.runDemo();
}
