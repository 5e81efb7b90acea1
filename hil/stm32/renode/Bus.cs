namespace Mino.Stm32
{
    // Finds what is at an address, for the core and for DMA.
    public class Bus
    {
        public Bus(Chip chip)
        {
            this.chip = chip;
            hasBitBands = chip.Family is "f1" or "f3" or "f4" or "g4" or "l4";
            hasExternalBus = chip.Blocks.Any(block => Regex.IsMatch(block.Name, "^(FS?MC|QUADSPI|OCTOSPI)"));
        }

        public void PowerOn() => unlisted.Clear();

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Block BlockAt(uint address)
        {
            if(address - PeripheralStart >= ExternalStart - PeripheralStart && address < SystemControl.Start)
            {
                return null;
            }
            ref var known = ref blocks[(address >> 2) * 2654435761 >> 20];
            if(known.Word != address >> 2)
            {
                known = (address >> 2, Search(address));
            }
            return known.Block;
        }

        public string NameOf(uint address)
        {
            var block = BlockAt(address);
            var register = block?.Facts.Layout.RegisterAt((int)(address - block.Facts.Address) & ~3);
            return register != null ? $"{block.Name}.{register}" : $"{block?.Name ?? "the register"} at 0x{address:x8}";
        }

        // The word that a bit-band address stands for, or else the address itself.
        public uint Unbanded(uint address) => IsBanded(address) ? (address & 0xF000_0000 | (address & 0x1FF_FFFF) >> 5) & ~3u : address;

        public uint Read(uint address, int size)
        {
            if(BlockAt(address) is Block block)
            {
                var offset = (int)(address - block.Facts.Address);
                return IsUsable(block) ? block.Read(offset & ~3, size) >> 8 * (offset & 3) & Mask(size) : 0;
            }
            if(address >= SystemControl.Start)
            {
                return chip.System.Read(address & ~3u) >> 8 * (int)(address & 3) & Mask(size);
            }
            var memory = chip.Memories.From(address);
            if(memory.Length >= size)
            {
                return size == 1 ? memory[0] : size == 2 ? BitConverter.ToUInt16(memory) : BitConverter.ToUInt32(memory);
            }
            if(IsBanded(address))
            {
                return Read(Unbanded(address), 4) >> (int)(address >> 2 & 31) & 1;
            }
            if(address >> 20 == 0x1FF || address >> 16 == 0x08FF)
            {
                var low = address & ~3u;
                return (uint)(chip.Memories.FactoryHalfWord(low + 2) << 16 | chip.Memories.FactoryHalfWord(low)) >> 8 * (int)(address & 3) & Mask(size);
            }
            return IsUnlisted(address, "reads") ? unlisted.GetValueOrDefault(address >> 2) >> 8 * (int)(address & 3) & Mask(size) : 0;
        }

        public void Write(uint address, uint value, int size)
        {
            if(BlockAt(address) is Block block)
            {
                var offset = (int)(address - block.Facts.Address);
                if(IsUsable(block))
                {
                    block.Write(offset & ~3, Merged(block[offset & ~3], address, value, size), size);
                }
                else
                {
                    chip.Host.Note($"{block.Name} was written while its clock was off, which does nothing");
                }
            }
            else if(address >= SystemControl.Start)
            {
                chip.System.Write(address, value, size);
            }
            else if(address - chip.Memories.Flash.Start < chip.Memories.Flash.Size)
            {
                chip.Flash.Written(address);
            }
            else if(chip.Memories.From(address) is var memory && memory.Length >= size)
            {
                for(var index = 0; index < size; index++)
                {
                    // Firmware that waits may be waiting for this.
                    chip.Processor.IsDisturbed |= memory[index] != (byte)(value >> 8 * index);
                    memory[index] = (byte)(value >> 8 * index);
                }
            }
            else if(IsBanded(address))
            {
                var (word, bit) = (Unbanded(address), (int)(address >> 2 & 31));
                Write(word, Read(word, 4) & ~(1u << bit) | (value & 1) << bit, 4);
            }
            else if(IsUnlisted(address, "writes") && address < ExternalStart)
            {
                unlisted[address >> 2] = Merged(unlisted.GetValueOrDefault(address >> 2), address, value, size);
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static uint Merged(uint word, uint address, uint value, int size)
        {
            var shift = 8 * (int)(address & 3);
            return word & ~(Mask(size) << shift) | (value & Mask(size)) << shift;
        }

        public const uint PeripheralStart = 0x4000_0000, ExternalStart = 0x6000_0000;

        private static uint Mask(int size) => uint.MaxValue >> 32 - 8 * size;

        private Block Search(uint address) => Array.FindLast(chip.Blocks, block => address - block.Facts.Address < block.Size);

        private bool IsBanded(uint address) => hasBitBands && (address >> 25) is 0x11 or 0x21;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool IsUsable(Block block)
        {
            if(!block.IsModelled)
            {
                chip.Host.Unmodelled(block.Name);
            }
            return block.IsClocked || !block.IsGated;
        }

        // The data leaves some peripherals out, so an address among them is no fault. Any other is.
        private bool IsUnlisted(uint address, string verb)
        {
            if(address >> 12 == chip.Family switch { "f4" or "f7" => 0x4002_4, "h7" => 0x3880_0, _ => -1 })
            {
                // Backup RAM, which only has to remember.
                return true;
            }
            if(address < PeripheralStart && address >> 20 != 0x1FF || address >= ExternalStart && !hasExternalBus)
            {
                if(!chip.Host.IsObeying)
                {
                    chip.Processor.HardFault($"had a hard fault: it {verb} 0x{address:x8}, where the chip has nothing");
                }
                return false;
            }
            chip.Host.Unmodelled(address >= ExternalStart ? "external memory" : $"the peripheral at 0x{address & ~0xFFFu:x8}");
            return true;
        }

        private readonly Chip chip;
        private readonly bool hasBitBands, hasExternalBus;
        // The latest searches, by a hash of the address.
        private readonly (uint Word, Block Block)[] blocks = new (uint, Block)[1 << 12];
        private readonly Dictionary<uint, uint> unlisted = new();
    }
}
