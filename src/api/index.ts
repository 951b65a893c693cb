export type * from './chat.js';
export { type ErrorCode, WarmboxError } from './errors.js';
export type { AppInput, AppSettingsInput, ChatQuery, KeyInput, Limits, NetworkPolicy, Signal } from './inputs.js';
export type * from './options.js';
export type { App, AppPreview, AppStatus, SavedApp } from './results/app.js';
export type { ChatPage, ChatSummary, ExecResult, FileEntry, ProcessLogs, StateFile } from './results/chat.js';
export type { Message, MessagePart, SendEvent, SendResult } from './results/message.js';
export type { CheckReport, FileChange, PublishResult, Skill, SkillEntry, Version } from './results/skill.js';
export type { ApiKey, GcReport, Info, Overview } from './results/system.js';
export type { SetupEvent, StartKind, StepReport, TurnReport } from './results/turn.js';
export type {
  Apps,
  Chats,
  ConnectOptions,
  Keys,
  PublishOptions,
  SkillSource,
  Skills,
  SkillTemplate,
} from './warmbox.js';
