import type { Prompt } from '../model/prompt';

export interface ConversationService {
  /** The prompt with the history behind `previous_response_id` filled in. */
  getFullPrompt(query: { id: number }): Promise<Prompt | null>;
}
