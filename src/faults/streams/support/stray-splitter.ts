import type { Piece } from '../../../apis/common/replies/mending';
import { type Ending, type Splitter, withoutCode } from './markers';

/** A special token, in the brackets of any family. */
const TOKEN = /<\|close\|>\w+<\|sep\|>|<\|[\w-]+\|?>|<[\w-]+\|>|<｜[^\s<>]+｜>|<(?:eos|end_of_\w+)>|\[e~\[/;
/** The end of an element that only a chat template has. */
const CLOSER = /<\/(?:\w+:)?(?:think|answer|s|tool_calls?|function(?:_calls)?|invoke|parameter|arg_value)>|\[\/THINK\]/;
const ANSWER_OPENER = /<\|open\|>response<\|sep\|>|<\|(?:START_(?:RESPONSE|TEXT)|begin_of_box)\|>/;

/** A space or a full stop after it makes a tag the subject of a sentence. */
const LEADING = new RegExp(
  `^\\s*(?:(?:(?:<think>\\s*)?(?:${CLOSER.source})|<channel\\|>|${ANSWER_OPENER.source})\\n*)+(?=[^\\s.,:<])`,
);
const TRAILING = new RegExp(`(${TOKEN.source}|${CLOSER.source})\\s*$`);

/** An end of the text that may be tags and nothing else. */
const TAGS_AT_END = /[<[]\S*(\s+[<[]\S*)*\s*$|$/;
const LONGEST_RUN = 120;

/** Drops special tokens and unopened tags at the edges of an answer. One that talks about markup keeps them. */
export class StraySplitter implements Splitter {
  readonly isOver = false;
  readonly dropped: string[] = [];
  private sent = '';
  private held = '';

  constructor(private readonly isAskedFor: (tag: string) => boolean) {}

  push(fragment: string, ending?: Ending): Piece[] {
    this.held += fragment;
    if (!this.sent) {
      if (!ending && !this.held.slice(0, this.tagsStart()).trim() && this.held.length < LONGEST_RUN) return [];
      const [leading = ''] = LEADING.exec(this.held) ?? [];
      if (leading) this.dropped.push(leading.trim());
      this.held = this.held.slice(leading.length);
    }
    const text = this.held.slice(0, ending ? this.answerEnd(ending) : this.tagsStart());
    this.held = ending ? '' : this.held.slice(text.length);
    this.sent += text;
    return [{ kind: 'text', text }];
  }

  private tagsStart(): number {
    const from = Math.max(0, this.held.length - LONGEST_RUN);
    return from + this.held.slice(from).search(TAGS_AT_END);
  }

  private answerEnd(ending: Ending): number {
    const from = this.tagsStart();
    const tags: string[] = [];
    let end = this.held.length;
    for (;;) {
      const found = TRAILING.exec(this.held.slice(from, end));
      const tag = found?.[1];
      if (!tag || this.isOpened(tag, end)) break;
      tags.unshift(tag);
      end = from + found.index;
    }
    if (tags.length === 0 || this.isShown(this.sent + this.held.slice(0, end), ending)) return this.held.length;
    if (tags.some((tag) => this.isAskedFor(tag.replace(/^<\//, '')))) return this.held.length;
    this.dropped.push(tags.join(''));
    return end;
  }

  private isOpened(tag: string, end: number): boolean {
    const opener = tag.replace('/', '').slice(0, -1);
    return CLOSER.test(tag) && new RegExp(`\\${opener}\\b`).test(this.sent + this.held.slice(0, end));
  }

  /** Whether what follows this text is part of the answer: all of it, its object, or more of the markup that it shows. */
  private isShown(before: string, ending: Ending): boolean {
    if (!before.trim()) return ending !== 'other';
    const isInFence = before.split('```').length % 2 === 0;
    return isInFence || /([^.!?\s] |[:：]\s*|[`"'(是为])$/.test(before.slice(-9)) || TOKEN.test(withoutCode(before));
  }
}
