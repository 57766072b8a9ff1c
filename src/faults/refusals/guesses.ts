// Weighs what a request has against a refusal whose words no check knows.
import { isDeepStrictEqual } from 'node:util';
import { serverSaw } from '../../model/capture';
import type { JsonPath } from '../../model/json';
import { allParts, type Prompt } from '../../model/prompt';
import { upstreamOf } from '../../model/settings';
import type { Found, Seen } from '../define';
import { BAD_REQUEST, seenOf } from '../define/request-check';
import { mildestFirst } from '../rules';
import { shared } from '../support/answer';
import { isBesideForm } from './final';
import { isUnder, placeNamedIn } from './paths';
import { givesNoReason, type Refusal, refusalOf } from './refusal';
import { type Risk, templateFailed } from './risk';
import { RISKS } from './risks';

/** Whether a guess is worth acting on beside the others of its kind. */
export const isLikely = ({ risk }: Guess): boolean => risk.odds !== 'possible' && risk.odds !== 'remote';

interface Guess extends Found {
  risk: Risk;
  /** The words are about it, or point at its place. */
  isHinted: boolean;
}

/** Words that find fault with the request, even if they do not say with what. */
const OF_FORM =
  /\b(messages?|content|tools?|schema|param\w*|fields?|arguments?|payload|json|pars\w+|deserial\w+|validation|input)\b|参数|格式/i;

/** What may be blamed with no hint. The more a server says, the less likely is a cause of which it says nothing. */
function openOdds(seen: Seen, refusal: Refusal): readonly Risk['odds'][] {
  if (templateFailed(seen)) return ['common', 'likely', 'of templates', 'remote'];
  if (refusal.status === 500) return [];
  if (givesNoReason(refusal)) return ['common', 'likely', 'possible'];
  return OF_FORM.test(refusal.ownWords) ? ['likely'] : [];
}

function nodeAt(prompt: Prompt, path: JsonPath): unknown {
  const nodes = [...prompt.tools, ...allParts(prompt), ...prompt.messages];
  return nodes.find((node) => isUnder(path, node.path)) ?? prompt.parameters[String(path[0])];
}

/** Whether this server and model took the very same thing in the turn before. */
function wasTaken({ prompt, subject: { previous, capture } }: Seen, path: JsonPath): boolean {
  if (!previous || previous.reply.error || previous.prompt.model !== prompt.model) return false;
  const before = previous.upstream === upstreamOf(serverSaw(capture).url) && nodeAt(previous.prompt, path);
  return Boolean(before) && isDeepStrictEqual(before, nodeAt(prompt, path));
}

/** The risks with the best evidence: their topic and place, their topic, their place, or none. The mildest come first, and of those the likeliest. */
export const guessesOf = shared((subject): readonly Guess[] => {
  const refusal = refusalOf(subject);
  const seen = refusal && seenOf(subject, refusal.ownWords);
  if (!seen || !BAD_REQUEST.includes(refusal.status) || isBesideForm(subject)) return [];
  const words = refusal.ownWords;
  const place = placeNamedIn(words, seen.body) ?? [];
  const open = openOdds(seen, refusal);

  const weighed = RISKS.flatMap((risk) => {
    const isOnTopic = risk.topic.test(words);
    const isPlaced = place.length > 1 && risk.odds !== 'remote';
    const found = (isOnTopic || isPlaced || open.includes(risk.odds)) && risk.find(seen);
    if (!found) return [];
    const { path = [] } = found;
    const isThere = place.length > 1 && (isUnder(path, place) || isUnder(place, path));
    const weight = (isOnTopic ? 2 : 0) + (isThere ? 1 : 0);
    if (weight === 0 && (!open.includes(risk.odds) || wasTaken(seen, path))) return [];
    return [{ ...found, risk, weight, isHinted: weight > 0 }];
  });
  const best = Math.max(...weighed.map(({ weight }) => weight));
  const likeliest = weighed.filter(({ weight }) => weight === best);
  // With no hint, a long shot that loses nothing would only put off a likelier cause.
  const serious = likeliest.filter((guess) => guess.isHinted || isLikely(guess));
  return [...mildestFirst(serious, ({ fix }) => fix), ...likeliest.slice(serious.length)];
});
