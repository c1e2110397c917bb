import { packageJson } from '../base/paths.js';

/** The figures that the OmniBehavior paper published. Mark them as published wherever they are shown. */
interface Paper {
  credit: string;
  leaderboard: {
    source: string;
    users: number;
    targets: number;
    budget: number;
    temperature: number;
    models: { model: string; components: Record<string, number>; overall: number }[];
  };
  contextLength: { budgets: number[]; users: number; minHistoryTokens: number; finding: string };
  memory: {
    model: string;
    metric: string;
    scores: Record<'truncate' | 'rag' | 'summary', number>;
    rag: { embedder: string; events: number };
    summary: { chunkTokens: number; summaryTokens: number };
  };
  /** Fractions. */
  hyperactivity: { realRateBelow: number; worstModels: string[]; worstExcess: [number, number]; finding: string };
  utopianBias: { judge: string; scales: string[]; finding: string };
  /** The distance within a user over that between users; for models, its range. */
  homogenization: { features: number; real: number; simulated: [number, number] };
  /** Percentages, as scenarios are added in `order`. */
  interestCoverage: { order: string[]; categories: number[]; keywords: number[] };
  interestDrift: { real: number; locomo: number };
  /** Percentages. `scenarios` is for chains that span 1, 2, 3 and 4 of them. */
  causalChains: { conversions: number; overThreeDaysAbove: number; scenarios: number[] };
  /** The percentile and the two savings are percentages. */
  curation: {
    watchPercentile: number;
    watchSeconds: { video: number; live: number };
    recordsDroppedPerUser: number;
    ocrShorter: number;
    asrShorter: number;
  };
  dataset: { users: number; meanEvents: number; scenarios: number; actions: number };
}

export const PAPER = packageJson('data', 'paper.json') as Paper;
