import { useInfiniteQuery } from '@tanstack/react-query';
import type { NamePage } from '../../api/inputs.js';
import { PAGE_SIZE } from './show-more.js';

/** A list in name order, a page at a time. */
export function useNamePages<Item>(
  topic: 'skills' | 'apps',
  list: (page: NamePage) => Promise<Item[]>,
  nameOf: (item: Item) => string,
) {
  return useInfiniteQuery({
    queryKey: [topic, 'pages'],
    // One more than is shown tells whether there is another page.
    queryFn: ({ pageParam }) => list({ after: pageParam || undefined, limit: PAGE_SIZE + 1 }),
    initialPageParam: '',
    getNextPageParam: (page) => {
      const last = page[PAGE_SIZE - 1];
      return last && page.length > PAGE_SIZE ? nameOf(last) : undefined;
    },
    select: ({ pages }) => pages.flatMap((page) => page.slice(0, PAGE_SIZE)),
  });
}
