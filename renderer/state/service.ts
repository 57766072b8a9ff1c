import { remoteService, type Service } from '../../src/service/service';
import { snapshotService } from '../../src/service/snapshot';

const snapshot = document.getElementById('snapshot')?.textContent;

/** True in an exported HTML file, which has captures and no engine. */
export const readOnly = Boolean(snapshot);

export const service: Service = snapshot ? snapshotService(JSON.parse(snapshot)) : remoteService(location.href);
