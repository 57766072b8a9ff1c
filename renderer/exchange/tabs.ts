import { readOnly } from '../state/service';
import { onDemand } from '../ui/on-demand';
import { BlocksView } from './blocks-view';
import { type ExchangeTab, isModelCall } from './tab';

/** The views of an exchange. */
export const exchangeTabs: ExchangeTab[] = [
  { id: 'blocks', title: 'Blocks', view: BlocksView, applies: isModelCall, count: ({ blocks }) => blocks.length },
  {
    id: 'translation',
    title: 'Translation',
    key: 'y',
    view: onDemand(async () => (await import('../translation/translation-view')).TranslationView),
    applies: ({ served }) => served !== undefined,
  },
  {
    id: 'attempts',
    title: 'Attempts',
    key: 'shift+a',
    view: onDemand(async () => (await import('../attempts/attempts-view')).AttemptsView),
    applies: ({ attempts }) => attempts.length > 1,
    count: ({ attempts }) => attempts.length,
  },
  {
    id: 'request',
    title: 'Request',
    view: onDemand(async () => (await import('./request-view')).RequestView),
    applies: isModelCall,
  },
  {
    id: 'events',
    title: 'Events',
    view: onDemand(async () => (await import('./events-view')).EventsView),
    applies: (exchange) => isModelCall(exchange) || exchange.messageCount > 0 || exchange.frameCount > 1,
    count: ({ frameCount, messageCount }) => messageCount || frameCount,
  },
  {
    id: 'changes',
    title: 'Changes',
    view: onDemand(async () => (await import('./changes-view')).ChangesView),
    applies: (exchange) => isModelCall(exchange) || exchange.changes.length > 0,
    count: ({ changes }) => changes.length,
  },
  { id: 'raw', title: 'Raw', view: onDemand(async () => (await import('./raw-view')).RawView) },
  {
    id: 'conversation',
    title: 'Conversation',
    view: onDemand(async () => (await import('../conversation/conversation-view')).ConversationView),
    applies: isModelCall,
  },
  { id: 'timing', title: 'Timing', view: onDemand(async () => (await import('../charts/timing-view')).TimingView) },
  {
    id: 'compare',
    title: 'Compare',
    view: onDemand(async () => (await import('../compare/compare-view')).CompareView),
  },
  {
    id: 'side-by-side',
    title: 'Side by side',
    view: onDemand(async () => (await import('../experiment/side-by-side')).SideBySide),
    applies: ({ resendOf }) => resendOf !== null,
  },
  {
    id: 'prompt',
    title: 'Prompt',
    key: '0',
    view: onDemand(async () => (await import('../experiment/prompt-view')).PromptView),
    applies: (exchange) => !readOnly && isModelCall(exchange),
  },
];
