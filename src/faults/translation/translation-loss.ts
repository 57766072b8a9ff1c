import { pushTo } from '../../model/lists';
import { SERVER_APIS } from '../../model/server';
import { andMore, defineCheck } from '../define';
import { ASK } from '../examples/requests';

const SEARCH = { leg: 'request', place: 'tools[1]', what: 'The built-in tool web_search is lost.' } as const;
const request = { model: 'm', messages: [ASK] };

export const translationLoss = defineCheck({
  id: 'translation-loss',
  title: 'Translation lost something that can change the answer',
  description:
    "A tool, image, schema or setting has no form in the other API. It takes a server that speaks the client's own API to keep it.",
  affects: 'The model, which works without it, or the client, which never sees it',
  apis: SERVER_APIS,
  translated: 'client',
  run({ capture }) {
    const places = new Map<string, string[]>();
    for (const { leg, place, what, material, rule } of capture.losses) {
      if (material && !rule) pushTo(places, what, `the ${leg}, at ${place}`);
    }
    return [...places].map(([what, all]) => ({
      severity: 'warning',
      message: `Lost from ${all[0]}${andMore(all)}: ${what}`,
    }));
  },
  unrepairable: true,
  examples: {
    'A hosted tool, on a server of another API': {
      request,
      capture: { losses: [{ ...SEARCH, material: true }] },
      finds: 'warning',
      says: 'the request, at tools[1]: The built-in tool web_search',
    },
    'A loss that cannot change the answer': { request, capture: { losses: [{ ...SEARCH, material: false }] } },
  },
});
