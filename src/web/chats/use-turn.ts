import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { codeOf } from '../../api/errors.js';
import type { Chat, PrepareOptions, SendEvent } from '../../client/index.js';
import { refresh } from '../queries.js';
import { applySendEvent, type LiveTurn, type Part } from './live-turn.js';

export type TurnRequest = { text: string; files: File[]; shell: boolean } | { rerun: PrepareOptions['rerun'] };

export type TurnRunner = {
  live?: LiveTurn;
  /** Why the last turn failed, unless the conversation says so itself. */
  error: Error | null;
  /** Resolves to false if the turn did not begin, so that what was typed can be kept. */
  run(request: TurnRequest): Promise<boolean>;
  stop(): void;
};

function askedParts(request: TurnRequest): Part[] {
  if ('rerun' in request) return [];
  const files = request.files.map((file): Part => ({ type: 'file', path: file.name }));
  return [{ type: 'text', text: request.text }, ...files];
}

export function useTurn(chat: Chat): TurnRunner {
  const [live, setLive] = useState<LiveTurn>();
  const stopping = useRef<AbortController>(null);
  const turn = useMutation({
    mutationFn: async (request: TurnRequest) => {
      stopping.current = new AbortController();
      let begun = false;
      const onEvent = (event: SendEvent) => {
        begun ||= event.type === 'prepared';
        setLive((before) => before && applySendEvent(before, event));
      };
      const options = { signal: stopping.current.signal, onEvent };
      setLive({ asked: askedParts(request), steps: [], reply: [] });
      try {
        if ('rerun' in request) {
          onEvent({ type: 'prepared', report: await chat.prepare({ ...options, ...request }) });
        } else {
          const files = request.files.map((file) => ({ name: file.name, data: file }));
          await chat.send(request.text, { ...options, files, shell: request.shell });
        }
      } catch (error) {
        const code = codeOf(error);
        if (code !== 'CANCELLED' && !(begun && code === 'MODEL_UNAVAILABLE')) throw error;
        // The server stores a stopped reply only once it has ended the command.
        if (begun && code === 'CANCELLED') setTimeout(() => refresh('chats'), 1000);
      } finally {
        await refresh('chats');
        setLive(undefined);
      }
      if (begun) void refresh('files');
      return begun;
    },
  });
  return {
    live,
    error: turn.error,
    run: (request) => turn.mutateAsync(request).catch(() => false),
    stop: () => stopping.current?.abort(),
  };
}
