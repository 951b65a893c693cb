const MAX_BACKLOG_BYTES = 512 * 1024;

/**
 * Feeds a slow screen, and skips ahead when it falls far behind. A browser cannot hold a WebSocket back, so after a
 * flood it would otherwise go on drawing long after Ctrl+C.
 */
export function keepUp(draw: (data: Uint8Array, drawn: () => void) => void): (data: Uint8Array) => void {
  let backlog: Uint8Array[] = [];
  let bytes = 0;
  let undrawn = 0;

  function flush(): void {
    const batch = backlog;
    backlog = [];
    bytes = 0;
    undrawn = batch.length;
    for (const data of batch) {
      draw(data, () => {
        undrawn -= 1;
        if (undrawn === 0) flush();
      });
    }
  }

  return (data) => {
    backlog.push(data);
    bytes += data.length;
    while (bytes > MAX_BACKLOG_BYTES && backlog.length > 1) bytes -= backlog.shift()?.length ?? 0;
    if (undrawn === 0) flush();
  };
}
