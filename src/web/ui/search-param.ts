import { useSearchParams } from 'react-router';

/** State that lives in the URL, so that a view can be linked to and survives a reload. */
export function useSearchParam(name: string, fallback = ''): [string, (value: string) => void] {
  const [search, setSearch] = useSearchParams();
  const set = (value: string) => {
    // From the address, not from this render: two changes may come before the next one.
    const next = new URLSearchParams(location.search);
    if (value === fallback) next.delete(name);
    else next.set(name, value);
    setSearch(next, { replace: true, preventScrollReset: true });
  };
  return [search.get(name) ?? fallback, set];
}
