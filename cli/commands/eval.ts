import type { Command } from 'commander';
import { tell, withFeedback } from '../feedback.js';
import { endJob, print, printEstimate } from '../print.js';
import { addEvaluationFlags, addSubjectFlags, DATA_HELP, evaluationOf } from '../simulation-flags.js';

export function register(program: Command): void {
  const command = program
    .command('eval')
    .description('predict and score; the same command resumes')
    .argument('[data]', DATA_HELP);
  addEvaluationFlags(addSubjectFlags(command))
    .option('--out <dir>', "the run's folder (default: in runs/, named from the settings)")
    .option('--json', 'print scores.json')
    .action(async (data: string | undefined, flags: { json?: boolean; report: boolean }) => {
      const { evaluate } = await import('../../api/evaluate.js');
      const result = await withFeedback((feedback) => evaluate({ ...evaluationOf(data, flags), ...feedback }));
      const { estimate, scores, folder } = result;
      if (estimate) return printEstimate(flags.json, estimate);
      if (scores) {
        await print(flags.json, { ...scores, run: folder }, async () =>
          (await import('../../reports/scores.js')).scoresReport(scores),
        );
        tell(flags.report ? `The run is in ${folder}. Open report.html there.` : `The run is in ${folder}.`);
      }
      endJob(result);
    });
}
