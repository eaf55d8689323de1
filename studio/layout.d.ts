// The numbers that the page shares with the C side. src/studio/calls.c writes the module itself.

export const MACHINE: Record<"rate" | "full_level", number>;
export const SCENE: Record<"play_op" | "slot_count" | "longest_seconds", number>;

// Structs: each member's offset in 32-bit words, and in `words` the size.
export const EVENT: Record<"words" | "at_ms" | "op" | "sound" | "slot", number>;
export const VIEW: Record<"words" | "is_busy" | "steals" | "refusals" | "underruns" | "voice_count"
    | "stream_count" | "voices" | "streams" | "disc_sound" | "overload" | "halted_at", number>;
export const VOICE:
    Record<"words" | "sound" | "priority" | "level" | "millihertz" | "variant", number>;
export const STREAM: Record<"words" | "sound" | "buffered_ms" | "capacity_ms", number>;
export const OVERLOAD: Record<"number" | "at_ms" | "task", number>;

// The engine's keyon_task.
export const TASK:
    Record<"FOLLOWING" | "REFILLING" | "COMMANDS" | "FADES" | "PLAYERS" | "STARTS", number>;
