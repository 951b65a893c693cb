import { MutationCache, QueryCache, QueryClient, type QueryFilters, queryOptions } from '@tanstack/react-query';
import { codeOf } from '../api/errors.js';
import { box } from './box.js';
import { setSignedOut } from './shell/session.js';

function onError(error: Error): void {
  if (codeOf(error) === 'UNAUTHORIZED') setSignedOut(true);
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // The server is often on this very computer, so being offline means nothing. With nothing kept
    // between views, a form never starts from old values.
    queries: { retry: false, gcTime: 0, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** The first part of each query's key. */
type Topic = 'skills' | 'apps' | 'chats' | 'files';

/** Resolves when what is on screen about these topics has been read again. */
export async function refresh(...topics: Topic[]): Promise<void> {
  const filter: QueryFilters = { predicate: ({ queryKey }) => topics.some((topic) => topic === queryKey[0]) };
  // A first read that is under way would be kept, though it may have begun before the change.
  await queryClient.cancelQueries(filter);
  await queryClient.invalidateQueries(filter);
}

/** What failed together mostly had one cause, so it is tried again together. */
export function retryFailed(): void {
  void queryClient.resetQueries({ predicate: ({ state }) => state.status === 'error' && state.data === undefined });
  void queryClient.refetchQueries({ predicate: ({ state }) => state.status === 'error' });
}

export const infoQuery = queryOptions({ queryKey: ['info'], queryFn: () => box.info(), staleTime: 60_000 });
export const allSkillsQuery = queryOptions({ queryKey: ['skills', 'all'], queryFn: () => box.skills.list() });
export const allAppsQuery = queryOptions({ queryKey: ['apps', 'all'], queryFn: () => box.apps.list() });

export function versionsQuery(name: string) {
  return queryOptions({ queryKey: ['skills', 'versions', name], queryFn: () => box.skills.versions(name) });
}
