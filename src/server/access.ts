import { operations } from '../api/operations/index.js';
import { CHAT, type OperationName } from '../api/operations/routes.js';

export type Access = 'anyone' | 'any key' | 'own app' | 'admin';

export function accessTo(name: OperationName, path: string): Access {
  return operations[name].access ?? (path.startsWith(CHAT) ? 'own app' : 'admin');
}
