namespace Mino.Stm32
{
    // The serial wire debug port and its memory access ports (Arm Debug Interface v5), with no ROM table.
    public class DebugPort
    {
        public DebugPort(Chip chip) => this.chip = chip;

        // Carries out transfers in the form that `src/bench/probe.rs` describes.
        public byte[] Serve(byte[] requests)
        {
            var (input, output) = (new BinaryReader(new MemoryStream(requests)), new MemoryStream());
            var answers = new BinaryWriter(output);
            while(input.BaseStream.Position < requests.Length)
            {
                var request = input.ReadByte();
                var (isAccessPort, register, isRead) = ((request & APnDP) != 0, request & 0xCu, (request & (RnW | Sequence)) == RnW);
                if(!isRead && input.BaseStream.Position + 4 > requests.Length)
                {
                    break;
                }
                var value = isRead ? 0 : input.ReadUInt32();
                if((request & Sequence) != 0)
                {
                    // Line resets and idle cycles.
                }
                else if(!chip.Pins.Ports[0].HasDebugPins)
                {
                    answers.Write(NoAnswer);
                }
                else if(isRead)
                {
                    answers.Write(OkWithData);
                    answers.Write(isAccessPort ? ReadAp(register) : ReadDp(register));
                }
                else
                {
                    (isAccessPort ? WriteAp : (Action<uint, uint>)WriteDp)(register, value);
                    answers.Write(Ok);
                }
            }
            return output.ToArray();
        }

        private uint ReadDp(uint register) => register switch
        {
            DPIDR => 0x0BB11477,
            // Each power request is acknowledged in the bit above it.
            CTRL_STAT => power | power << 1,
            _ => lastRead,
        };

        private void WriteDp(uint register, uint value)
        {
            power = register == CTRL_STAT ? value & 0x50000000 : power;
            select = register == SELECT ? value : select;
        }

        // Reads are posted: each returns the result of the one before.
        private uint ReadAp(uint register)
        {
            var previous = lastRead;
            lastRead = Selected(register) switch
            {
                CSW => Control | DeviceEn,
                TAR => Address,
                DRW => chip.Debug.Read(NextAddress()),
                >= BD0 and <= BD3 => chip.Debug.Read(Address & ~0xFu | register),
                BASE => 0xE00FF002,
                IDR => 0x04770021,
                _ => 0,
            };
            return previous;
        }

        private void WriteAp(uint register, uint value)
        {
            switch(Selected(register))
            {
            case CSW:
                Control = value & 0x7F000037;
                break;
            case TAR:
                Address = value;
                break;
            case DRW:
                chip.Debug.Write(NextAddress(), value, Width);
                break;
            case >= BD0 and <= BD3:
                chip.Debug.Write(Address & ~0xFu | register, value, 4);
                break;
            }
        }

        // An H7 has three, and the others one. Any other gets a number that is no register's.
        private uint Selected(uint register) => select >> 24 < (chip.Family == "h7" ? 3 : 1) ? select & 0xF0 | register : uint.MaxValue;

        private ref uint Control => ref controls[select >> 24];

        private ref uint Address => ref addresses[select >> 24];

        private int Width => 1 << (int)Math.Min(Control & 3, 2);

        private uint NextAddress()
        {
            var current = Address;
            Address += (Control & AddrInc) != 0 ? (uint)Width : 0;
            return current;
        }

        private readonly Chip chip;
        private readonly uint[] controls = { 2, 2, 2 }, addresses = new uint[3];
        private uint power, select, lastRead;

        private const byte APnDP = 1, RnW = 2, Sequence = 0x20, OkWithData = 0x01, Ok = 0x11, NoAnswer = 0x20;
        private const uint DPIDR = 0x0, CTRL_STAT = 0x4, SELECT = 0x8;
        private const uint CSW = 0x00, TAR = 0x04, DRW = 0x0C, BD0 = 0x10, BD3 = 0x1C, BASE = 0xF8, IDR = 0xFC;
        private const uint AddrInc = 0x30, DeviceEn = 0x40;
    }
}
