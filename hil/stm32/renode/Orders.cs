namespace Mino.Stm32
{
    public static class Commands
    {
        // The monitor's `emulation ServeMino PORT`. When the runner goes, however it goes, so does Renode.
        public static void ServeMino(this Emulation emulation, int port)
        {
            // The runner may go during an access, and no exception can cross the translator's frames.
            AppDomain.CurrentDomain.FirstChanceException += (_, thrown) =>
            {
                if(thrown.Exception is IOException and not (FileNotFoundException or DirectoryNotFoundException))
                {
                    Console.WriteLine(thrown.Exception.Message);
                    Process.GetCurrentProcess().Kill();
                }
            };
            try
            {
                new Host(File.ReadAllText("chip.txt")).Serve(port);
            }
            catch(Exception error)
            {
                Console.WriteLine(string.Join('\n', error.ToString().Split('\n').Take(6)));
            }
            finally
            {
                Process.GetCurrentProcess().Kill();
            }
        }
    }

    // The runner's hold on the chip.
    public partial class Host
    {
        private enum Order : byte { Go = 1, Survey, Wire, Answerer, Parallel, Watch, Rtt, Erase, Load, Boot, Level, Receive, Free, Swd, Read, Write, Hold, Ground, Cable, Trace, Press }

        // Carries out orders until one lets the chip go on, and returns the answer in that.
        private uint Obey()
        {
            while(true)
            {
                var (order, time, first, second) = ((Order)reader.ReadByte(), reader.ReadUInt64(), reader.ReadUInt32(), reader.ReadUInt32());
                var bytes = reader.ReadBytes(reader.ReadInt32());
                switch(order)
                {
                case Order.Go:
                    until = time;
                    return first;
                case Order.Survey:
                    isSurveying = first != 0;
                    Array.Fill(Heeded, isSurveying ? 0xFFFFu : 0);
                    break;
                case Order.Wire:
                    wired[first] = (Wiring)second;
                    Heeded[first / 16] |= 1u << (int)first % 16;
                    reactivePorts |= wired[first] >= Wiring.Data ? 1 << (int)first / 16 : 0;
                    hasReactivePins |= wired[first] == Wiring.Reactive;
                    break;
                case Order.Answerer:
                    answerers.Add(((int)first, (int)second));
                    break;
                case Order.Parallel:
                    parallel = bytes;
                    for(var line = 0; line < bytes.Length; line++)
                    {
                        Heeded[bytes[line] >> 4] &= ~(1u << (bytes[line] & 15));
                        Strobe[bytes[line] >> 4] |= line == 8 ? 1u << (bytes[line] & 15) : 0;
                    }
                    break;
                case Order.Watch:
                    watched.Add(new Watch { Address = first, Size = (int)second });
                    break;
                case Order.Rtt:
                    rtt = first;
                    break;
                case Order.Erase:
                    chip.Memories.Erase();
                    break;
                case Order.Load:
                    chip.Memories.Load(first, bytes);
                    break;
                case Order.Boot:
                    // Whatever the chip was in the middle of runs out unheard.
                    (chip.Random, chip.Vectors, isTracing, isCutOff) = (new Random((int)(time ^ time >> 32)), first, second != 0, true);
                    chip.RequestReset(ResetCause.Boot);
                    return 0;
                case Order.Level:
                    chip.Pins.Hear((int)first, second != 0);
                    break;
                case Order.Receive:
                    chip.All<Usart>().ToList().ForEach(usart => usart.Hear((int)first, bytes));
                    break;
                case Order.Free:
                    chip.IsFree = true;
                    Array.Fill(Heeded, 0xFFFFu);
                    break;
                default:
                    var writes = chip.Debug.Writes;
                    var reply = Meddle(order, time, first, second, bytes);
                    Send(Record.Reply, clock.Now, order is Order.Swd or Order.Read && chip.Debug.Writes == writes || order == Order.Press ? 0 : 1, 0, reply);
                    break;
                }
            }
        }

        // What is done to a chip on a bench.
        private byte[] Meddle(Order order, ulong time, uint first, uint second, byte[] bytes)
        {
            switch(order)
            {
            case Order.Swd:
                return port.Serve(bytes);
            case Order.Read:
                return Enumerable.Range(0, (int)second).SelectMany(word => BitConverter.GetBytes(chip.Debug.Read(first + 4 * (uint)word))).ToArray();
            case Order.Write when chip.Memories.From(first).Length >= bytes.Length:
                chip.Memories.Load(first, bytes);
                chip.Processor.IsDisturbed = true;
                break;
            case Order.Write:
                for(var done = 0; done + 4 <= bytes.Length; done += 4)
                {
                    chip.Debug.Write(first + (uint)done, BitConverter.ToUInt32(bytes, done), 4);
                }
                break;
            case Order.Hold:
                chip.Debug.Hold(first != 0, second != 0 ? ResetCause.Power : ResetCause.Pin);
                break;
            case Order.Ground:
                chip.Pins.Ground((int)first, second != 0);
                break;
            case Order.Cable:
                Cable = (int)first;
                break;
            case Order.Trace:
                chip.Tracer.WriteTo(Encoding.UTF8.GetString(bytes), first);
                break;
            case Order.Press:
                chip.Tracer.Press((int)first, time);
                break;
            }
            return null;
        }
    }
}
