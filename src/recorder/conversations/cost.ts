import type { Usage } from '../../model/block';

/**
 * US dollars at the list prices of the provider that `url` belongs to, on the day of `at` (epoch milliseconds). Null
 * for any other host, a local one included, and for a model or usage that the price list cannot account for.
 */
export async function costOf(
  model: string | null,
  url: string,
  usage: Usage | null,
  at: number,
): Promise<number | null> {
  if (!model || !usage || (usage.input ?? usage.output) === undefined || !isHosted(url)) return null;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider = findProvider({ providerApiUrl: url.replace(/^wss/, 'https') });
  if (!provider) return null;
  const tokens = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_tokens: usage.cacheRead,
    cache_write_tokens: usage.cacheWrite,
  };
  try {
    return calcPrice(tokens, model, { providerId: provider.id, timestamp: new Date(at) })?.total_price ?? null;
  } catch {
    // The list refuses counts that contradict each other, such as more cached tokens than input.
    return null;
  }
}

/** Spares loading the price list for local servers. */
const isHosted = (url: string): boolean => /^(https|wss):\/\/(?!localhost|127\.|\[)/.test(url);
