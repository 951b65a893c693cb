import { type UseQueryResult, useQuery } from '@tanstack/react-query';

/** Code that loads on first use. Unlike with `lazy`, a failed load leaves the page and its unsaved work in place. */
export function useModule<Module>(name: string, load: () => Promise<Module>): UseQueryResult<Module> {
  return useQuery({ queryKey: ['module', name], queryFn: load, staleTime: 'static', gcTime: Infinity });
}
