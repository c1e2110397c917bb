import type { Address } from '../address.js';

export interface Quirks {
  capField: 'max_tokens' | 'max_completion_tokens';
  /** It spends output tokens on reasoning before it answers. */
  thinks: boolean;
  /** It takes `temperature` and `top_p`. */
  sampling: boolean;
  logprobs: boolean;
  /** It keeps a prefix only up to a mark, and charges for writing it. */
  marksPrefixes: boolean;
}

/** What is known of a model before it is asked. The rest is learnt from its refusals. */
export function quirksOf(address: Pick<Address, 'provider' | 'name' | 'hosted'>, reasoning?: string): Quirks {
  const { provider, name, hosted } = address;
  const thinksIf = (byDefault: boolean): boolean => (reasoning === undefined ? byDefault : reasoning !== 'none');
  if (provider === 'anthropic') {
    const thinks = thinksIf(Number(/^claude-[a-z]+-(\d+)/.exec(name)?.[1]) >= 5);
    return { capField: 'max_tokens', thinks, sampling: false, logprobs: false, marksPrefixes: true };
  }
  const version = Number(/^(?:ft:)?gpt-(\d(?:\.\d+)?)(?!\d)/.exec(name)?.[1] ?? 0);
  const reasoner = /^(?:ft:)?o\d(?:-|:|$)/.test(name) || (version >= 5 && !name.includes('chat'));
  // From GPT-5.1 to 5.4 the default effort is none.
  const thinks = thinksIf(reasoner && !(version >= 5.1 && version <= 5.4 && !/pro|codex/.test(name)));
  const plain = !(reasoner && thinks);
  return {
    // Some compatible servers pass over the newer name in silence, and would then have no cap.
    capField: hosted || reasoner ? 'max_completion_tokens' : 'max_tokens',
    thinks,
    sampling: plain,
    logprobs: plain,
    marksPrefixes: version >= 5.6,
  };
}
