namespace Antmicro.Renode.Peripherals.Mino
{
    // The serial wire debug port and its one memory access port (Arm Debug Interface v5), with no ROM table.
    // Runs on the probe's thread.
    public class DebugPort
    {
        public DebugPort(IMachine machine, DebugCore core, Pacer pacer)
        {
            bus = machine.SystemBus;
            this.core = core;
            this.pacer = pacer;
        }

        public uint ReadDp(uint register) => register switch
        {
            DPIDR => 0x0BB11477,
            CTRL_STAT => power | power << 1, // Each power request is acknowledged in the bit above it.
            _ => lastRead,
        };

        public void WriteDp(uint register, uint value)
        {
            power = register == CTRL_STAT ? value & 0x50000000 : power;
            select = register == SELECT ? value : select;
        }

        // Reads are posted: each returns the result of the one before.
        public uint ReadAp(uint register)
        {
            var previous = lastRead;
            lastRead = Selected(register) switch
            {
                CSW => control | DeviceEn,
                TAR => address,
                DRW => Access(NextAddress(), Width, null),
                >= BD0 and <= BD3 => Access(address & ~0xFu | register, 4, null),
                BASE => 0xE00FF002,
                IDR => 0x04770021,
                _ => 0,
            };
            return previous;
        }

        public void WriteAp(uint register, uint value)
        {
            switch(Selected(register))
            {
            case CSW:
                control = value & 0x7F000037;
                break;
            case TAR:
                address = value;
                break;
            case DRW:
                Access(NextAddress(), Width, value);
                break;
            case >= BD0 and <= BD3:
                Access(address & ~0xFu | register, 4, value);
                break;
            }
        }

        // Any access port but the first gets a number that is no register's.
        private uint Selected(uint register) => select & 0xFF0000F0 | register;

        private int Width => 1 << (int)(control & 3);

        private uint NextAddress()
        {
            var current = address;
            address += (control & AddrInc) != 0 ? (uint)Width : 0;
            return current;
        }

        private uint Access(uint at, int width, uint? written)
        {
            // As on the chip, memory is reached without stopping the core. That keeps RTT quick.
            if(at < PeripheralsStart && bus.IsMemory(at))
            {
                var result = AccessBus(at, width, written);
                if(written.HasValue)
                {
                    pacer.Deliver(() => { });
                }
                return result;
            }
            var value = pacer.Invoke(() =>
                written is uint word ? core.Write(at, word) ? 0 : AccessBus(at, width, word) : core.Read(at) ?? AccessBus(at, width, null));
            // probe-rs gives a flash algorithm so much real time, which a busy host cannot promise.
            core.CallReturned.Wait(TimeSpan.FromSeconds(3));
            return value;
        }

        // Narrow data travels in the byte lanes of its address.
        private uint AccessBus(uint at, int width, uint? written)
        {
            var shift = (int)(at & 3) * 8;
            if(written is not uint value)
            {
                return bus.ReadDoubleWord(at & ~3u);
            }
            switch(width)
            {
            case 1:
                bus.WriteByte(at, (byte)(value >> shift));
                break;
            case 2:
                bus.WriteWord(at, (ushort)(value >> shift));
                break;
            default:
                bus.WriteDoubleWord(at, value);
                break;
            }
            return 0;
        }

        private readonly IBusController bus;
        private readonly DebugCore core;
        private readonly Pacer pacer;
        private uint power, select, lastRead, address, control = 2;

        private const uint PeripheralsStart = 0x40000000;
        private const uint DPIDR = 0x0, CTRL_STAT = 0x4, SELECT = 0x8;
        private const uint CSW = 0x00, TAR = 0x04, DRW = 0x0C, BD0 = 0x10, BD3 = 0x1C, BASE = 0xF8, IDR = 0xFC;
        private const uint AddrInc = 0x30, DeviceEn = 0x40;
    }
}
