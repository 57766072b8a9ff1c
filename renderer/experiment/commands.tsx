import { CirclePause, Minimize2, Pencil, SquarePen, SquareTerminal, Stethoscope } from 'lucide-react';
import type { HeldRequest } from '../../src/model/proxy-control';
import { type Command, exchangeCommand } from '../commands/command';
import { isModelCall } from '../exchange/tab';
import { useEngine } from '../state/engine';
import { openDialog } from '../ui/dialog';
import { editHeld } from './held';

const firstHeld = (): HeldRequest | undefined => useEngine.getState().state?.held[0];

export const experimentCommands: Command[] = [
  exchangeCommand({
    id: 'edit-and-resend',
    title: 'Edit and resend',
    key: 'shift+e',
    icon: SquarePen,
    place: 'exchange',
    applies: (exchange) => isModelCall(exchange) && exchange.outcome !== 'open',
    async run(exchange) {
      const { ResendDialog } = await import('./resend-dialog');
      openDialog(<ResendDialog exchange={exchange} />);
    },
  }),
  exchangeCommand({
    id: 'copy-as',
    title: 'Copy as curl, fetch or Python',
    key: 'c',
    icon: SquareTerminal,
    place: 'exchange',
    offline: true,
    applies: (exchange) => isModelCall(exchange) || exchange.transport !== 'websocket',
    async run(exchange) {
      const { CopyDialog } = await import('./copy-dialog');
      openDialog(<CopyDialog exchange={exchange} />);
    },
  }),
  exchangeCommand({
    id: 'shrink',
    title: 'Shrink the failing request',
    key: 's',
    icon: Minimize2,
    place: 'exchange-menu',
    applies: (exchange) => isModelCall(exchange) && exchange.error !== null && exchange.response !== null,
    async run(exchange) {
      const { ShrinkDialog } = await import('./shrink-dialog');
      openDialog(<ShrinkDialog exchange={exchange} />);
    },
  }),
  {
    id: 'breakpoints',
    title: 'Breakpoints',
    group: 'Window',
    key: 'b',
    icon: CirclePause,
    place: 'toolbar-menu',
    async run() {
      const { BreakpointsDialog } = await import('./breakpoints-dialog');
      openDialog(<BreakpointsDialog />);
    },
  },
  {
    id: 'edit-held',
    title: 'Edit the held request',
    group: 'Window',
    key: 'shift+b',
    icon: Pencil,
    enabled: () => firstHeld() !== undefined,
    run() {
      const request = firstHeld();
      if (request) editHeld(request);
    },
  },
  {
    id: 'probe',
    title: 'Probe a server',
    group: 'Rules',
    key: 'shift+s',
    icon: Stethoscope,
    place: 'toolbar-menu',
    async run() {
      const { ProbeDialog } = await import('./probe-dialog');
      openDialog(<ProbeDialog />);
    },
  },
];
