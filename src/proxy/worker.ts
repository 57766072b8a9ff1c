import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../model/errors';
import type { RecorderLink } from '../model/proxy-control';
import { CopySender } from '../threads/copy-sender';
import type { FromProxy, ProxyBoot, ToProxy } from '../threads/proxy-thread';
import { connectRpc } from '../threads/rpc';
import { type RunningProxy, startProxy } from './proxy';

async function serve(parent: MessagePort, boot: ProxyBoot): Promise<void> {
  const tell = (message: FromProxy): void => parent.postMessage(message);
  const feed = new CopySender();
  let recorder: RecorderLink | null = null;
  const absent = (): Promise<never> => Promise.reject(new Error('The recorder is not running.'));
  const link: RecorderLink = {
    recall: (request, body) => recorder?.recall(request, body) ?? absent(),
    recallRecorded: (key, size) => recorder?.recallRecorded(key, size) ?? absent(),
    recallForgotten: (keys) => recorder?.recallForgotten(keys) ?? absent(),
    review: (key) => recorder?.review(key) ?? absent(),
    learn: (lesson, refusal) => recorder?.learn(lesson, refusal) ?? absent(),
    holding: (requests) => recorder?.holding(requests) ?? absent(),
  };

  let proxy: RunningProxy;
  try {
    proxy = await startProxy(boot, feed, link, (runs) => tell({ type: 'runs', runs }));
  } catch (error) {
    tell({ type: 'failed', message: messageOf(error) });
    return;
  }

  // A stray error must not take every other exchange down with the thread.
  process.on('uncaughtException', (error) => {
    const detail = `The proxy went on after an error: ${messageOf(error)}`;
    feed.connection({ kind: 'refused', host: '', session: null, at: Date.now(), detail });
  });

  parent.on('message', async (message: ToProxy) => {
    if (message.type === 'connect') {
      recorder = connectRpc<RecorderLink>(message.control, proxy.control);
      feed.connect(message.feed);
      proxy.announceHeld();
    } else {
      await proxy.stop();
      await feed.flush();
      tell({ type: 'stopped' });
    }
  });
  tell({ type: 'ready', proxy: proxy.url, ca: proxy.ca, caReplacement: proxy.caReplacement });
}

if (parentPort) void serve(parentPort, workerData as ProxyBoot);
