/** A whole rule module, to start from. */
export const STARTER = `// A rule returns edits, and everything else passes byte for byte.
export default ({ set, remove, edited }) => [
  {
    id: 'cap-temperature',
    title: 'Keep the temperature at most 1',
    request: ({ body }) => (body.temperature > 1 ? [set(['temperature'], 1)] : []),
  },
  {
    id: 'drop-timings',
    title: 'Drop timings from streamed events',
    reply: () => ({
      event: (event) => (event.json?.timings ? [edited(event, [remove(['timings'])])] : undefined),
    }),
  },
];
`;
