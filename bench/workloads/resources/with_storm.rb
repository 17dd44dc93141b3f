# The word count on Storm's stock client or ours, whichever is found first. It keeps to the method of workload.py.
require "./storm"

REPORT_ID = -1
SENTENCES = File.readlines("sentences.txt", chomp: true)

class Lines < Storm::Spout
  def open(conf, _context)
    @out = conf["workload.out"]
    @measure_from = now + Float(conf["workload.warmup.secs"])
    @measure_to = @measure_from + Float(conf["workload.measure.secs"])
    @emitted = @acked = @failed = @measured = 0
    @report_sent = false
  end

  def nextTuple
    if now < @measure_to
      emit([SENTENCES[@emitted % SENTENCES.size]], id: @emitted)
      @emitted += 1
    elsif !@report_sent && @acked + @failed >= @emitted
      @report_sent = true
      emit([@out], stream: "report", id: REPORT_ID)
    end
  end

  def ack(line)
    return write_result if line == REPORT_ID

    @acked += 1
    @measured += 1 if now.between?(@measure_from, @measure_to)
  end

  def fail(line)
    @failed += 1
    write_result if line == REPORT_ID
  end

  private

  def now
    Process.clock_gettime(Process::CLOCK_MONOTONIC)
  end

  def write_result
    rounds, rest = @emitted.divmod(SENTENCES.size)
    expected = Hash.new(0)
    SENTENCES.each_with_index do |sentence, index|
      times = index < rest ? rounds + 1 : rounds
      sentence.split.each { |word| expected[word] += times } if times.positive?
    end
    # Compared as lists, so a word that reached two tasks is a mismatch.
    counted = Dir.glob("counts-*.json", base: @out).flat_map { |name| JSON.parse(File.read("#{@out}/#{name}")).to_a }
    result = {
      counts_ok: @failed.zero? && @acked.positive? && counted.sort == expected.sort,
      lines_per_sec: (@measured / (@measure_to - @measure_from)).round,
      emitted: @emitted, acked: @acked, failed: @failed
    }
    File.write("#{@out}/result.tmp", JSON.generate(result))
    File.rename("#{@out}/result.tmp", "#{@out}/result.json")
  end
end

class Split < Storm::Bolt
  def process(tuple)
    tuple.values[0].split.each { |word| emit([word], anchor: tuple) }
    ack(tuple)
  end
end

class Count < Storm::Bolt
  def prepare(_conf, context)
    @task = context["taskid"]
    @counts = Hash.new(0)
  end

  def process(tuple)
    if tuple.stream == "report"
      File.write("#{tuple.values[0]}/counts-#{@task}.json", JSON.generate(@counts))
    else
      @counts[tuple.values[0]] += 1
    end
    ack(tuple)
  end
end

{ "lines" => Lines, "split" => Split, "count" => Count }.fetch(ARGV[0]).new.run
