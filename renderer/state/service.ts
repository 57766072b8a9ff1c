import { remoteService, type Service } from '../../src/service/service';

const snapshot = document.getElementById('snapshot')?.textContent;

/** True in an exported HTML file, which has captures and no engine. */
export const readOnly = snapshot !== undefined;

export const service: Service = remoteService(location.href);
