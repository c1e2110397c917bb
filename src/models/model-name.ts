export type ProviderName = 'openai' | 'anthropic';

/** The provider in a name such as `openai:gpt-4.1`. A baseline, a plug-in or a local model has none. */
export function providerOf(model: string): ProviderName | undefined {
  return /^(openai|anthropic):/.exec(model)?.[1] as ProviderName | undefined;
}

export function isLanguageModel({ model }: { model: string }): boolean {
  return providerOf(model) !== undefined;
}
