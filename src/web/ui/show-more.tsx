import { useState } from 'react';
import { Button } from './button.js';

type Pages = { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage(): unknown };

export const PAGE_SIZE = 25;

export function ShowMore({ pages, label = 'Show more' }: { pages: Pages; label?: string }) {
  if (!pages.hasNextPage) return null;
  return (
    <div className="show-more">
      <Button small busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
        {label}
      </Button>
    </div>
  );
}

/** Pages a list that is all here already, since drawing it is what takes the time. */
export function useFirst<Item>(items: Item[], size = PAGE_SIZE): Pages & { items: Item[] } {
  const [limit, setLimit] = useState(size);
  return {
    items: items.slice(0, limit),
    hasNextPage: items.length > limit,
    isFetchingNextPage: false,
    fetchNextPage: () => setLimit(limit + size),
  };
}
