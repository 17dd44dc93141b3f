# frozen_string_literal: true

# Installs a topology's gems once per checksum, or packs their list for a jar.
#
#   install.rb GEMFILE                    prints the environment that finds them, as NAME=value lines
#   install.rb GEMFILE FOLDER [--vendor]  writes the list into FOLDER, with the gems if asked
require "digest"
require "fileutils"
require "open3"
require "rbconfig"
require "tmpdir"

# A Gemfile, with its lock and its cached gems.
class Gems
  VENDORED = "vendor/cache"
  TAIL_LINES = 20
  # Debian has no `bundle` on its PATH unless a further package is installed.
  BUNDLE = 'require "bundler"; require "bundler/friendly_errors"; require "bundler/cli"; ' \
           "Bundler.with_friendly_errors { Bundler::CLI.start(ARGV, debug: true) }"
  ADDED_PATHS = "before = $LOAD_PATH.dup; load ARGV[0]; print(($LOAD_PATH - before).join(':'))"

  def initialize(gemfile)
    abort "#{gemfile} does not exist." unless File.file?(gemfile)
    vendored = Dir.glob("#{VENDORED}/*.gem", base: File.dirname(gemfile)).sort
    @files = { "Gemfile" => gemfile, "Gemfile.lock" => "#{gemfile}.lock" }.select { |_, path| File.file?(path) }
    vendored.each { |name| @files[name] = File.join(File.dirname(gemfile), name) }
    @vendored = vendored.any?
  end

  def pack(folder, vendor)
    return copy_to(folder) unless vendor

    Dir.mktmpdir do |scratch|
      copy_to(scratch)
      failure = bundle(scratch, "cache", "--no-install")
      abort "bundler could not fetch the gems:\n#{failure}" if failure
      Gems.new(File.join(scratch, "Gemfile")).pack(folder, false)
    end
  end

  def environment
    folder = File.join(ENV.fetch("SHAMAL_LIBRARIES"), "ruby-#{checksum}")
    FileUtils.mkdir_p(File.dirname(folder))
    File.open("#{folder}.lock", "w") do |lock|
      lock.flock(File::LOCK_EX)
      install(folder) unless File.file?(File.join(folder, "load-path"))
    end
    paths = [File.read(File.join(folder, "load-path")), ENV.fetch("RUBYLIB", "")]
    bundler_settings(folder).merge("RUBYLIB" => paths.reject(&:empty?).join(":"))
  end

  private

  def checksum
    digests = @files.map { |name, path| "#{name} #{Digest::SHA256.file(path)}" }
    Digest::SHA256.hexdigest([RUBY_ENGINE, RUBY_VERSION, RUBY_PLATFORM, *digests].join("\n"))[0, 32]
  end

  def copy_to(folder)
    @files.each do |name, path|
      FileUtils.mkdir_p(File.dirname(File.join(folder, name)))
      FileUtils.cp(path, File.join(folder, name))
    end
  end

  # In place, since native extensions remember where they were built. The file `load-path` marks the end.
  def install(folder)
    warn "installing the topology's gems"
    FileUtils.rm_rf(folder)
    copy_to(folder)
    offline = @vendored && bundle(folder, "install", "--standalone", "--local").nil?
    failure = !offline && bundle(folder, "install", "--standalone")
    abort "bundler could not install the topology's gems:\n#{failure}" if failure
    paths, = Open3.capture2(RbConfig.ruby, "-e", ADDED_PATHS, File.join(folder, "bundle/bundler/setup.rb"))
    File.write(File.join(folder, "load-path.part"), paths)
    File.rename(File.join(folder, "load-path.part"), File.join(folder, "load-path"))
  end

  # Returns the end of its output if it fails.
  def bundle(folder, *args)
    output, status = Open3.capture2e(bundler_settings(folder), RbConfig.ruby, "-e", BUNDLE, *args, chdir: folder)
    output.lines.last(TAIL_LINES).join unless status.success?
  end

  # These also serve a script that says `require "bundler/setup"`.
  def bundler_settings(folder)
    { "BUNDLE_GEMFILE" => File.join(folder, "Gemfile"), "BUNDLE_PATH" => File.join(folder, "bundle") }
  end
end

gemfile, folder, *flags = ARGV
begin
  gems = Gems.new(gemfile)
  folder ? gems.pack(folder, flags.include?("--vendor")) : gems.environment.each { |pair| puts pair.join("=") }
rescue SystemCallError => e
  abort "#{e.message}. To keep libraries in another folder, set SHAMAL_LIBRARIES."
end
