import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.mjs';
import { CONTENDERS } from '../support/contenders.mjs';
import { Conversation } from '../support/conversation.mjs';
import { verifyCapture } from '../support/midstream.mjs';
import { installPeers } from '../support/peers.mjs';
import { cpuMs, diskMb, peakMemoryMb } from '../support/processes.mjs';
import { atLeast, atMost, printFigures } from '../support/report.mjs';
import { clock, inRounds, median, quantile, together } from '../support/stats.mjs';

const FLOODS = 8;
const FLOOD_EVENTS = 5000;

const TITLES = {
  delay: 'Median delay of an event, 20 live streams (µs)',
  slowDelay: 'p99 of that delay (µs)',
  cpu: 'CPU for each of those events (µs)',
  firstByte: 'First byte on a 270-750 KB request (ms)',
  flood: 'Events a second, flooded',
  disk: 'Disk afterwards (MB)',
  memory: 'Peak memory (MB)',
};

async function paced(client, pid) {
  const before = pid && cpuMs(pid);
  const delays = await client.liveStreams(200);
  const cpu = pid && ((cpuMs(pid) - before) * 1000) / delays.length;
  return { delay: median(delays), slowDelay: quantile(delays, 0.99), cpu };
}

async function flooded(client) {
  const began = clock();
  await together(FLOODS, () => client.chat({ events: FLOOD_EVENTS }));
  return { flood: (FLOODS * FLOOD_EVENTS * 1000) / (clock() - began) };
}

async function growing(client) {
  const conversation = new Conversation(30_000);
  const waits = [];
  for (let turn = 0; turn < 150; turn++) {
    waits.push(await client.chat({ events: 4 }, conversation.grow(4800).text));
    await sleep(5);
  }
  return { firstByte: median(waits.slice(50)) };
}

async function measure(name, server) {
  const { url, pid, dataDir, stop } = await CONTENDERS[name](server.url);
  const client = new Client(url);
  await client.warmUp();
  const speeds = { ...(await paced(client, pid)), ...(await flooded(client)), ...(await growing(client)) };
  const memory = pid && peakMemoryMb(pid);
  client.close();
  await stop();
  const disk = dataDir && diskMb(dataDir);
  if (name.startsWith('Midstream')) await verifyCapture(dataDir, client.sent);
  return { ...speeds, memory, disk };
}

/** Midstream beside a direct connection, a bare pipe, bare undici and two recording proxies. */
export async function race({ rounds, server }) {
  installPeers();
  const figures = await inRounds(rounds, Object.keys(CONTENDERS), (name) => measure(name, server));
  printFigures(TITLES, figures);
  const { Midstream: ours, mockttp, mitmproxy } = figures;
  const toBetterPeer = (figure) => ours[figure] / Math.min(mockttp[figure], mitmproxy[figure]);
  return [
    atMost(0.9, 'Median delay ÷ the better peer', toBetterPeer('delay')),
    atMost(0.75, 'First byte ÷ the better peer', toBetterPeer('firstByte')),
    atLeast(1.5, 'Events a second ÷ mitmproxy', ours.flood / mitmproxy.flood),
    atMost(0.1, 'Disk ÷ mitmproxy', ours.disk / mitmproxy.disk),
    atMost(1.25, 'Peak memory ÷ mockttp', ours.memory / mockttp.memory),
  ];
}
