-- Logs "cycle address value" for VSYNC, the audio registers and one probe byte of RAM, and works
-- the left joystick. TAP_MOVES holds entries of the form "frame:control:state;".
local VSYNC, FIRST_AUDIO, LAST_AUDIO, PROBE = 0x00, 0x15, 0x1a, 0xc0

local moves = {}
for frame, control, state in os.getenv("TAP_MOVES"):gmatch("(%d+):([^:]+):(%d);") do
    moves[tonumber(frame)] = { control, tonumber(state) }
end
local log = assert(io.open("tia.log", "w"))
local hertz = tonumber(os.getenv("TAP_CPU_HZ"))
local tap -- held here so that Lua does not collect it

emu.register_start(function()
    local machine = manager.machine
    local bus = machine.devices[":maincpu"].spaces["program"]
    local stick = machine.ioport.ports[":joyport1:joy:JOY"].fields
    local frame = 0
    tap = bus:install_write_tap(0x00, 0xff, "tia", function(address, value)
        local is_audio = address >= FIRST_AUDIO and address <= LAST_AUDIO
        if address == VSYNC or address == PROBE or is_audio then
            local cycle = math.floor(machine.time:as_double() * hertz + 0.5)
            log:write(string.format("%d %d %d\n", cycle, address, value))
        end
        if address == VSYNC and value ~= 0 then
            local move = moves[frame]
            if move then stick[move[1]]:set_value(move[2]) end
            frame = frame + 1
        end
    end)
end)

emu.register_stop(function()
    tap:remove()
    tap = nil
    collectgarbage()
    log:close()
end)
