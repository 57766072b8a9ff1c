// Small rules whose effect the proxy's tests can tell at a glance.
export default ({ set, edited }) => [
  { id: 'mark', request: ({ body }) => (body.marked ? [] : [set(['marked'], true)]) },
  { id: 'echo-recall', recalls: true, request: ({ recall }) => [set(['order'], recall.toolOrder)] },
  {
    id: 'shout',
    reply: () => {
      const edits = (json) => (json?.say === 'psst' ? [set(['say'], 'PSST!')] : []);
      return { body: edits, event: (event) => (edits(event.json).length ? [edited(event, edits(event.json))] : undefined) };
    },
  },
  { id: 'whole-only', reply: () => ({ body: () => [] }) },
  {
    id: 'broken',
    request() {
      throw new Error('out of order');
    },
  },
  {
    id: 'endless',
    request() {
      for (;;);
    },
  },
  { id: 'no-sockets', request: () => [], refuseUpgrade: 426 },
];
