const MOST_ANSWERS = 500;
const LONGEST_KEY = 256;

/** For a pure function that is asked about the same few short texts on every request. Its answers are shared. */
export function memoized<Answer>(work: (text: string) => Answer): (text: string) => Answer {
  const answers = new Map<string, Answer>();
  return (text) => {
    if (answers.has(text)) return answers.get(text) as Answer;
    const answer = work(text);
    if (answers.size >= MOST_ANSWERS) answers.clear();
    if (text.length <= LONGEST_KEY) answers.set(text, answer);
    return answer;
  };
}
