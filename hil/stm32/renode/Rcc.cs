namespace Mino.Stm32
{
    // The clock tree of every family, worked out from the names of its fields and of their choices.
    // Oscillators and PLLs are ready at once, if they have a source. Limits on frequencies are not checked.
    public class Rcc : Block
    {
        public Rcc(Chip chip, Facts facts) : base(chip, facts)
        {
            ready = layout.Fields.Where(field => Regex.IsMatch(field.Name, @"rdy\d?$"))
                .Select(field => (field, layout[field.Name.Replace("rdy", "on")])).ToArray();
            causes = layout.Fields.Where(field => field.Name.EndsWith("rstf")).ToArray();
            backup = layout["rtcsel"].Offset;
        }

        public override bool IsGated => false;

        public override void Reset()
        {
            var (kept, flags) = (this[backup], causes.Select(field => this[field]).ToArray());
            base.Reset();
            if(Cause != ResetCause.Power)
            {
                this[backup] = kept;
                this["lsion"] = 0;
                causes.Zip(flags).ToList().ForEach(pair => this[pair.First] = pair.Second);
            }
            foreach(var flag in causes.Where(field => Regex.IsMatch(field.Name, $"^({CauseFlags[(int)Cause]})rstf")))
            {
                this[flag] = 1;
            }
            var values = chip.Family switch
            {
                "l0" => "msion=1 msirange=5",
                "l4" => "msion=1 msirange=6 msisrange=6 plln=16",
                "g4" => "hsion=1 sw=1 sws=1 plln=16",
                "g0" => "hsion=1 plln=16",
                "f4" or "f7" => "hsion=1 pllm=16 plln=192 pllq=4 pllr=2",
                "h7" => "hsion=1 hsidivf=1 " + string.Join(' ', "012".Select(n => $"divm{n}=32 plln{n}=128 pllp{n}=1 pllq{n}=1 pllr{n}=1 divpen{n}=1 divqen{n}=1 divren{n}=1")),
                _ => "hsion=1",
            };
            foreach(var pair in values.Split(' ').Select(word => word.Split('=')))
            {
                this[pair[0]] = uint.Parse(pair[1]);
            }
            isStopped = false;
        }

        public override void Write(int offset, uint value, int size)
        {
            if(value == this[offset])
            {
                return;
            }
            var (before, source, flags) = (this[offset], this["sws"], causes.Select(field => this[field]).ToArray());
            this[offset] = value;
            causes.Zip(flags).ToList().ForEach(pair => this[pair.First] = this["rmvf"] == 1 ? 0 : pair.Second);
            (this["rmvf"], this["sws"], this["hsidivf"]) = (0, source, chip.Family == "h7" ? 1 : this["hsidiven"]);
            foreach(var (block, _, reset) in Gates)
            {
                if(reset?.Offset == offset && reset.In(value & ~before) == 1 && block != chip.Flash)
                {
                    block.Reset();
                    block.Repin();
                    block.Reclock();
                }
            }
            // Some firmware opens and closes gates all the time.
            if(layout.RegisterAt(offset) is string register && (register.Contains("ENR") || register.Contains("RSTR")))
            {
                Supply(Gates.Where(gate => gate.Enable?.Offset == offset && gate.Enable.In(value ^ before) == 1), isFresh: false);
            }
            else
            {
                Distribute();
            }
        }

        // Stop mode halts the fast clocks, and leaves the chip on its internal oscillator.
        public void Stop(bool isStopped)
        {
            this.isStopped = isStopped;
            if(!isStopped)
            {
                var isMsi = chip.Family[0] == 'l' && this["stopwuck"] == 0;
                (this["hseon"], this["pllon|pllon0"], this[isMsi ? "msion" : "hsion"]) = (0, 0, 1);
                this["sw"] = chip.Family == "g4" || chip.Family[0] == 'l' && !isMsi ? 1u : 0;
            }
            Distribute();
        }

        public void Distribute(bool isFresh = false)
        {
            rates.Clear();
            if(Source(this["sw"]) > 0)
            {
                this["sws"] = this["sw"];
            }
            // The oscillator that the system runs on cannot be switched off.
            var running = (layout["sw"].Choice(this["sws"]) ?? "PLL").ToLowerInvariant();
            this[running.StartsWith("pll") ? "pllon|pllon0" : running + "on"] = 1;
            rates.Clear();
            foreach(var (flag, on) in ready)
            {
                var hasSource = flag.Name == "hserdy" ? chip.CrystalHz > 0 : !flag.Name.StartsWith("pll") || PllInput > 0;
                this[flag] = on == null || this[on] == 1 && hasSource ? 1u : 0;
            }
            if(this["hseon"] == 1 && chip.CrystalHz == 0)
            {
                chip.Host.Note("the firmware starts the external oscillator, and mino.toml names no `crystal`");
            }
            chip.Processor.Hz = CoreHz;
            chip.System.Reclock(CoreHz);
            Supply(Gates, isFresh);
        }

        // Of a clock as the data names it. 0 if it is off or unknown.
        public double Rate(string name)
        {
            if(name == null || isStopped && !name.StartsWith("LS"))
            {
                return 0;
            }
            return rates.TryGetValue(name, out var hz) ? hz : rates[name] = WorkOut(name);
        }

        public double CoreHz => Rate("SYS") / Factor("d1cpre|hpre");

        public bool IsOnCrystal => this["hserdy"] == 1 && (Choice("sw") == "HSE" || Choice("sw")?[0] is null or 'P' && Choice("pllsrc")?.StartsWith("HSE") == true);

        public double LsiHz => chip.Family switch { "f0" or "f1" or "f3" => 40e3, "l0" => 37e3, _ => 32e3 };

        public ResetCause Cause;

        private record Gate(Block Block, Field Enable, Field Reset);

        private Gate[] Gates => gates ??= chip.Blocks.Where(block => block is not Passive || block.IsGated)
            .Select(block => new Gate(block, layout[block.Facts.One("enable")], layout[block is Rtc ? "bdrst|rtcrst" : block.Facts.One("reset")])).ToArray();

        private void Supply(IEnumerable<Gate> gates, bool isFresh)
        {
            foreach(var (block, enable, _) in gates)
            {
                var isClocked = enable == null || this[enable] == 1;
                var hz = block is Rtc ? this["bdcr.rtcen|csr.rtcen"] * Rate(Choice("rtcsel")) / (Choice("rtcsel") == "HSE" ? RtcDivider : 1)
                    : isClocked ? KernelRate(block.Facts) : 0;
                if(isFresh || (isClocked, hz) != (block.IsClocked, block.Hz))
                {
                    (block.IsClocked, block.Hz) = (isClocked, hz);
                    block.Reclock();
                }
            }
        }

        private double RtcDivider => chip.Family == "f1" ? 128 : layout["rtcpre"] == null ? 32 : Math.Max(layout["rtcpre"].Number(this["rtcpre"]) ?? this["rtcpre"], 1);

        private double KernelRate(Facts facts)
        {
            var name = facts.One("clock") ?? (facts.One("mux") is string mux ? Choice(mux) : null);
            var isKnown = name != null && Regex.IsMatch(name, "^(SYS|PER|[HP]CLK|[HLMC]S[IE]|PLL[123]_)");
            return Rate(isKnown ? name : facts.One("bus"));
        }

        private double Source(uint choice)
        {
            var name = layout["sw"].Choice(choice) ?? "PLL1_R";
            return Rate(name) / (chip.Family == "g0" && name == "HSI" ? Factor("hsidiv") : 1);
        }

        private double PllInput => Rate(Choice("pllsrc"));

        private double WorkOut(string name)
        {
            if(Regex.Match(name, @"^(.*?)_(DIV|MUL)_?(\d+|PREDIV)$") is { Success: true } scaled)
            {
                var by = scaled.Groups[3].Value == "PREDIV" ? Math.Max(Factor("prediv|prediv1"), Factor("pllxtpre")) : int.Parse(scaled.Groups[3].Value);
                return Rate(scaled.Groups[1].Value) * (scaled.Groups[2].Value == "MUL" ? by : 1 / by);
            }
            if(Regex.Match(name, @"^PCLK(\d)(_TIM)?$") is { Success: true } bus)
            {
                var divider = Factor(new[] { "ppre|ppre1|d2ppre1", "ppre|ppre2|d2ppre2", "d1ppre", "d3ppre" }[name[4] - '1']);
                return Rate("HCLK") / divider * (bus.Groups[2].Success ? Math.Min(divider, this["timpre"] == 1 ? 4 : 2) : 1);
            }
            return name switch
            {
                "HSE" => this["hseon"] * chip.CrystalHz,
                "HSI" => this["hsion"] * chip.Family switch
                {
                    "f0" or "f1" or "f3" => 8e6,
                    "h7" => 64e6 / Factor("hsidiv"),
                    _ => this["hsidiven"] == 1 ? 4e6 : 16e6,
                },
                "HSI48" => this["hsi48on"] * 48e6,
                "CSI" => this["csion"] * 4e6,
                "MSI" when chip.Family == "l0" => this["msion"] * (65536 << (int)this["msirange"]),
                "MSI" => this["msion"] * MsiHz[Math.Min(this[this["msirgsel"] == 1 ? "msirange" : "msisrange"], 11)],
                "LSI" => this["lsion"] * LsiHz,
                "LSE" => this["lseon"] * 32768,
                "SYS" => Source(this["sws"]),
                "PER" => Rate(Choice("persel")),
                _ when Regex.IsMatch(name, "^PLL[123]_[PQR]$") => Pll(name[3] - '1', char.ToLowerInvariant(name[5])),
                _ when name.StartsWith("HCLK") || name == "GPIO" => Rate("SYS") / Factor("d1cpre") / Factor("hpre"),
                _ => 0,
            };
        }

        private double Pll(int index, char output)
        {
            if(chip.Family == "h7")
            {
                var multiplier = this[$"plln{index}"] + 1 + this[$"pllfracen{index}"] * this[$"fracn{index}"] / 8192.0;
                return this[$"pllon{index}"] * PllInput / Factor($"divm{index}") * multiplier / (this[$"pll{output}{index}"] + 1);
            }
            var input = index == 0 ? this["pllon"] * PllInput : 0;
            return layout["pllmul"] is Field mul ? input * (mul.Number(this[mul]) ?? 16) / Factor("plldiv")
                : input / Factor("pllm") * this["plln"] / Factor($"pll{output}");
        }

        private readonly (Field Flag, Field On)[] ready;
        private readonly Field[] causes;
        private readonly int backup;
        private readonly Dictionary<string, double> rates = new();
        private Gate[] gates;
        private bool isStopped;

        private static readonly string[] CauseFlags = { "pin|pad|por|bor|pwr", "pin|pad", "pin|pad|sft1?", "pin|pad|i?wdg1?", "pin|pad|wwdg1?", "none" };
        private static readonly double[] MsiHz = { 1e5, 2e5, 4e5, 8e5, 1e6, 2e6, 4e6, 8e6, 16e6, 24e6, 32e6, 48e6 };
    }
}
