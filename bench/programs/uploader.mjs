// An agent deep in a conversation. It has a process of its own, so that its work delays no measured event.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.mjs';
import { Conversation } from '../support/conversation.mjs';

const TURN_CHARACTERS = 4800;

const { url, through, bytes, count, everyMs } = JSON.parse(process.argv[2]);
const conversation = new Conversation(30_000);
for (let size = 30_000; size < bytes; size += TURN_CHARACTERS) conversation.grow(TURN_CHARACTERS);
const requests = Array.from({ length: count }, () => conversation.grow(TURN_CHARACTERS).request);
const client = new Client(url, through);

console.log(JSON.stringify({ ready: true }));
for (const body of requests) await Promise.all([client.chat({ events: 4 }, body), sleep(everyMs)]);
client.close();
console.log(JSON.stringify(client.sent));
