namespace Mino.Stm32
{
    // The tap on the chip's pins. `src/protocol.rs` describes what it says.
    //
    // Records gather until the chip needs an answer, or comes to the time that it was allowed to run to. Traffic is
    // cut at each whole millisecond whether or not the runner is asked there, so where it stops makes no difference.
    public partial class Host
    {
        public Host(string description)
        {
            chip = new Chip(this, description);
            (clock, tick, writer, port) = (chip.Clock, new Alarm(chip.Clock, Tick), new BinaryWriter(batch), new DebugPort(chip));
        }

        public long Ticks { get; private set; }

        // Whether it is the runner that is touching the chip, and not the firmware.
        public bool IsObeying { get; private set; }

        public void Serve(int runner)
        {
            var client = new TcpClient { NoDelay = true };
            client.Connect(IPAddress.Loopback, runner);
            stream = client.GetStream();
            reader = new BinaryReader(new BufferedStream(stream));
            Obey();
            chip.Run();
        }

        public void PowerOn()
        {
            (isCutOff, until, nextMillisecond, lastTraffic, isResting, isStale) = (false, 0, 0, 0, true, false);
            (runKind, runLength, portsRead, stack) = (0, 0, 0, null);
            batch.SetLength(0);
            said.Clear();
            parked.Clear();
            Array.Clear(voltages);
            listening.Clear();
            watched.ForEach(watch => watch.Known = null);
            tick.At(0);
        }

        public void ChipReset() => Emit(Record.Reset, clock.Now, 0, 0);

        public void Pin(int pin, bool? driven, bool? pull, bool wasDriven)
        {
            static int Code(bool? level) => level switch { null => 0, false => 1, true => 2 };
            if(parallel.Length > 0 && pin == parallel[8] && driven == true && !chip.Pins.Level(pin) && wasDriven)
            {
                Latch();
            }
            else if((Heeded[pin >> 4] >> (pin & 15) & 1) != 0 && Array.IndexOf(parallel, (byte)pin) < 0)
            {
                Emit(Record.Pin, clock.Now, pin, Code(driven) | Code(pull) << 2);
                NoteTraffic(wired[pin] is Wiring.Display or Wiring.Data);
                isStale |= wired[pin] is Wiring.Data;
            }
        }

        // WR has risen.
        public void Latch()
        {
            var (levels, data) = (chip.Pins.Levels, 0u);
            for(var bit = 0; bit < 8; bit++)
            {
                data |= (levels[parallel[bit] >> 4] >> (parallel[bit] & 15) & 1) << bit;
            }
            Append(Record.Parallel, 0, 0, (byte)data, clock.Now);
        }

        public void Wave(int pin, double hz, double duty) => Emit(Record.Wave, clock.Now, pin | Math.Clamp((int)Math.Round(duty * 0x10000), 1, 0xFFFF) << 8, (int)Math.Round(hz));

        public byte Spi(int route, double hz, byte data, double began)
        {
            foreach(var (sck, select) in answerers)
            {
                if(sck == (route & 0xFF) && (select == Pins.None || !chip.Pins.Level(select)))
                {
                    return (byte)Ask(Record.SpiExchange, route, (int)Math.Round(hz), began, new[] { data });
                }
            }
            Append(Record.Spi, route, (int)Math.Round(hz), data, began);
            return 0xFF;
        }

        public bool I2cStart(int route, double hz, double began)
        {
            NoteTraffic(true);
            EmitStack();
            return Ask(Record.I2cStart, route, (int)Math.Round(hz), began) != 0;
        }

        public void I2cWrite(byte data, double began) => Append(Record.I2cWrite, 0, 0, data, began);

        public byte I2cRead(double began) => (byte)Ask(Record.I2cRead, 0, 0, began);

        public void I2cStop() => Emit(Record.I2cStop, clock.Now, 0, 0);

        public void Uart(int route, double baud, byte data, double began) => Append(Record.Uart, route, (int)Math.Round(baud), data, began);

        public void Listen(int route, double baud)
        {
            if(listening.Add((route, baud)))
            {
                Emit(Record.Uart, clock.Now, route, (int)Math.Round(baud));
            }
        }

        public void Log(byte character) => Append(Record.Log, 0, 0, character, clock.Now);

        public int Millivolts(int pin) => voltages[pin] ??= (int)Ask(Record.Voltage, pin, 0);

        // A part may have answered what was sent since the inputs were last asked for.
        public void ReadPort(int port)
        {
            portsRead |= 1 << port;
            if(isStale && (reactivePorts >> port & 1) != 0)
            {
                Ask(Record.Sync, 0, 0);
            }
        }

        public void Sampled(int pin) => portsRead |= 1 << pin / 16;

        public void Note(string text, bool isOnce = true)
        {
            if(!isOnce || said.Add(text))
            {
                Emit(Record.Note, clock.Now, 0, 0, Encoding.UTF8.GetBytes(text));
            }
        }

        public void Unmodelled(string what)
        {
            if(said.Add(what))
            {
                Emit(Record.Unmodelled, clock.Now, 0, 0, Encoding.UTF8.GetBytes(what));
            }
        }

        public void Stuck(string text)
        {
            if(said.Add(text))
            {
                Emit(Record.Stack, clock.Now, 0, 0, Stack());
                Emit(Record.Stuck, clock.Now, 0, 0, Encoding.UTF8.GetBytes(text));
            }
        }

        // The runner knows from the function's name whether this bare, endless loop is the end of a panic.
        public void Parked()
        {
            if(parked.Add(chip.Processor.Core[Core.ProgramCounter]))
            {
                Emit(Record.Stack, clock.Now, 0, 0, Stack());
                Emit(Record.Parked, clock.Now, 0, 0);
            }
        }

        // The firmware cannot go on. The only answer is a new boot.
        public void Stop(string text)
        {
            DrainRtt();
            Emit(Record.Stack, clock.Now, 0, 0, Stack());
            Ask(Record.Stop, 0, 0, clock.Now, Encoding.UTF8.GetBytes(text));
        }

        // Keeps the stack of whatever may be about to cause traffic, if the runner is tracing that.
        public void NoteWriter(uint address)
        {
            // A pin moves during its write, so that stack is taken only if it is needed.
            IsWritingPort = isTracing && chip.Bus.BlockAt(address) is Port;
            if(isTracing && chip.Bus.BlockAt(address) is Stm32.Spi or I2c or Dma)
            {
                var place = (chip.Processor.Core[Core.ProgramCounter], chip.Processor.Core[Core.StackPointer]);
                if(stack == null || place != stackPlace)
                {
                    (stack, stackPlace) = (Stack(), place);
                }
            }
        }

        // Whether the firmware has slept, or looked at a clock, in this millisecond.
        public bool HasWaited;
        public bool IsWritingPort;
        // The pin whose UART sends in no time, if there is one.
        public int Cable = -1;
        // For each port, the pins whose moves the runner is told of, and WR.
        public readonly uint[] Heeded = new uint[16], Strobe = new uint[16];

        private enum Record : byte { Sync = 1, SpiExchange, I2cStart, I2cRead, Voltage, Reply, Stop, Reset, Pin, Wave, Spi, Parallel, I2cWrite, I2cStop, Uart, Log, Rtt, Rest, Sampled, Value, Stack, Note, Unmodelled, Stuck, Parked, CoreClock }

        private enum Wiring : byte { None, Plain, Display, Data, Reactive }

        private class Watch
        {
            public uint Address;
            public int Size;
            public byte[] Known;
        }

        private void Tick()
        {
            var (isWhole, now) = (clock.Now >= nextMillisecond, clock.Now);
            var hasWaited = HasWaited;
            Ticks++;
            if(isWhole)
            {
                nextMillisecond += Clock.Millisecond;
                EndRun();
                DrainRtt();
                if(!isResting && now - lastTraffic >= (HasWaited ? 1 : BusyMilliseconds) * Clock.Millisecond)
                {
                    Emit(Record.Rest, now, 0, 0);
                    (isResting, isStale) = (true, true);
                }
                HasWaited = false;
            }
            // probe-rs gives a call only so much real time, which a busy host cannot promise.
            if((now >= until || isWhole && isStale) && !chip.Debug.IsInCall)
            {
                Ask(Record.Sync, hasWaited ? 1 : 0, 0, bytes: chip.IsFree ? BitConverter.GetBytes(chip.Processor.Instructions) : null);
            }
            SetTick();
        }

        private void SetTick() => tick.At(Math.Min(nextMillisecond, until > clock.Now ? until : Clock.Never));

        private void NoteTraffic(bool isForDisplay)
        {
            isStale |= hasReactivePins;
            if(isForDisplay)
            {
                (lastTraffic, isResting) = (clock.Now, false);
            }
        }

        // Adds a byte to the run under way, unless it is of another kind or follows a pause.
        private void Append(Record kind, int first, int second, byte data, double began)
        {
            if((kind, first, second) != (runKind, runFirst, runSecond) || began - runEnd > LongestGapNanos || runLength == run.Length)
            {
                EndRun();
                EmitStack();
                (runKind, runFirst, runSecond, runStart) = (kind, first, second, began);
            }
            (run[runLength++], runEnd) = (data, clock.Now);
            NoteTraffic(kind is not (Record.Log or Record.Uart));
        }

        private void EndRun()
        {
            var (kind, length) = (runKind, runLength);
            (runKind, runLength) = (0, 0);
            if(kind != 0)
            {
                Emit(kind, runStart, runFirst, runSecond, run.AsSpan(0, length));
            }
        }

        private void EmitStack()
        {
            if(IsWritingPort || stack != null)
            {
                Emit(Record.Stack, 0, 0, 0, IsWritingPort ? Stack() : stack);
                stack = null;
            }
        }

        private void Emit(Record kind, double time, int first, int second, ReadOnlySpan<byte> bytes = default)
        {
            EndRun();
            if(kind == Record.Pin)
            {
                EmitStack();
            }
            writer.Write((byte)kind);
            writer.Write((ulong)Math.Max(time, 0));
            writer.Write(first);
            writer.Write(second);
            writer.Write(bytes.Length);
            writer.Write(bytes);
        }

        private uint Ask(Record kind, int first, int second, double? time = null, byte[] bytes = null)
        {
            if(isCutOff || IsObeying)
            {
                return 0;
            }
            if(kind == Record.Sync)
            {
                EmitLooks();
                Array.Clear(voltages);
            }
            Send(kind, time ?? clock.Now, first, second, bytes);
            (isStale, IsObeying) = (false, true);
            var answer = Obey();
            IsObeying = false;
            SetTick();
            return answer;
        }

        private void Send(Record kind, double time, int first, int second, byte[] bytes)
        {
            Emit(kind, time, first, second, bytes);
            batch.WriteTo(stream);
            batch.SetLength(0);
        }

        private void EmitLooks()
        {
            for(var port = 0; port < chip.Pins.Ports.Length; port++)
            {
                if(chip.Pins.Ports[port] is Port known && (isSurveying || (portsRead >> port & 1) != 0))
                {
                    Emit(Record.Sampled, 0, port, (int)(isSurveying ? known.DeliberateInputs : known.Inputs));
                }
            }
            portsRead = 0;
            if(isSurveying && chip.Rcc.IsOnCrystal)
            {
                Emit(Record.CoreClock, 0, (int)Math.Round(chip.Rcc.CoreHz), 0);
            }
            for(var index = 0; index < watched.Count; index++)
            {
                var watch = watched[index];
                var bytes = chip.Memories.From(watch.Address);
                if(bytes.Length >= watch.Size && !bytes[..watch.Size].SequenceEqual(watch.Known))
                {
                    Emit(Record.Value, 0, index, 0, watch.Known = bytes[..watch.Size].ToArray());
                }
            }
        }

        // Reads the first channel of SEGGER's RTT, as a probe would.
        private void DrainRtt()
        {
            if(rtt == 0 || !chip.Memories.From(rtt).StartsWith(RttId))
            {
                return;
            }
            var (buffer, size, written, read) = (chip.Bus.Read(rtt + 28, 4), chip.Bus.Read(rtt + 32, 4), chip.Bus.Read(rtt + 36, 4), chip.Bus.Read(rtt + 40, 4));
            var ring = chip.Memories.From(buffer);
            if(written != read && Math.Max(written, read) < size && size <= ring.Length)
            {
                Emit(Record.Rtt, clock.Now, 0, 0, ring[(int)read..(int)(written > read ? written : size)]);
                Emit(Record.Rtt, clock.Now, 0, 0, ring[..(int)(written > read ? 0 : written)]);
                chip.Bus.Write(rtt + 40, written, 4);
            }
        }

        // The 16 registers, and what lies above the stack pointer.
        private byte[] Stack()
        {
            var core = chip.Processor.Core;
            var memory = chip.Memories.From(core[Core.StackPointer]);
            var registers = Enumerable.Range(0, 16).SelectMany(register => BitConverter.GetBytes(core[register]));
            return registers.Concat(memory[..Math.Min(memory.Length, StackBytes)].ToArray()).ToArray();
        }

        private readonly Chip chip;
        private readonly Clock clock;
        private readonly Alarm tick;
        private readonly DebugPort port;
        private readonly BinaryWriter writer;
        private readonly MemoryStream batch = new();
        private readonly byte[] run = new byte[4096];
        private readonly Wiring[] wired = new Wiring[256];
        private readonly List<(int Sck, int Select)> answerers = new();
        private readonly List<Watch> watched = new();
        private readonly HashSet<string> said = new();
        private readonly HashSet<uint> parked = new();
        private readonly HashSet<(int, double)> listening = new();
        private readonly int?[] voltages = new int?[256];
        private Stream stream;
        private BinaryReader reader;
        // D0 to D7 and WR, whose bytes are latched here, since their edges would be too many.
        private byte[] parallel = { };
        private byte[] stack;
        private (uint, uint) stackPlace;
        private Record runKind;
        private int runFirst, runSecond, runLength, portsRead, reactivePorts;
        private uint rtt;
        private double runStart, runEnd, until, nextMillisecond, lastTraffic;
        private bool isCutOff, isResting, isStale, isTracing, isSurveying, hasReactivePins;

        private static readonly byte[] RttId = Encoding.ASCII.GetBytes("SEGGER RTT");
        private const double LongestGapNanos = 50e3;
        // A frame is over when the buses have been quiet for a millisecond of waiting, or for this many of work.
        private const int BusyMilliseconds = 20;
        private const int StackBytes = 4096;
    }
}
