import { door } from '../src/base/options.js';
import * as auditing from '../suites/dialogue-audit/audit.js';

export const auditDialogues = door(
  'auditDialogues',
  { options: auditing.DialogueAuditOptions },
  auditing.auditDialogues,
);
