version: 1
defaults: { component: bolt, dialect: both, needs: [bolt/emit-and-ack] }

scenarios:
  - id: values/basic
    rule: Null, booleans, lists and objects pass through unchanged.
    cause: It turns values into strings, or takes an empty list, an empty object and null for one another.
    steps:
      - for: ["null", "true", "false", '""', '"1"', "[]", "{}", '[1,[null,"a"],{"k":{"2":false,"1":[]}}]']
        tuple: '["echo",$value]'
        expect: &echoed ['{"command":"emit","tuple":[$value],"anchors":["$id"]}', '{"command":"ack","id":"$id"}']

  - id: values/integers
    rule: Integers up to 2^53 stay exact, and stay integers.
    cause: They are read as floats and written with a fraction or an exponent, or cut to 32 bits.
    steps:
      - for: ["0", "-1", "2147483648", "9007199254740991", "-9007199254740991"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/floats
    rule: Floats keep every digit, in whichever spelling.
    cause: They are written with too few digits or by the locale, or an exponent is not understood.
    steps:
      - for: ["0.1", "-2.5", "0.30000000000000004", "1.0E-4", "5e-324", "1.7976931348623157E308"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/escapes
    rule: Every escape of JSON is read, and quotes, backslashes and control characters are escaped when written.
    cause: Strings are decoded or encoded by hand. Storm writes / as \/, and a character beyond U+FFFF may come as two escapes.
    steps:
      - for: ['"\"\\\/"', '"\b\f\n\r\t\u0001\u007f"', '"\u00e9\u2028\ud83d\ude00"', '" <&> %s $HOME * \\n "']
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/utf-8
    rule: Frames are UTF-8, and other characters than ASCII may come unescaped.
    cause: Its stdin or stdout is set to another encoding.
    env: { LC_ALL: C.UTF-8 }
    steps:
      - for: ['"é€😀"', '{"ключ":"値"}']
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/any-locale
    rule: Frames are UTF-8 whatever the locale. Storm writes raw UTF-8, and services often run under LC_ALL=C.
    cause: Its stdin is decoded by the locale.
    optional: true
    dialect: plain
    needs: [values/utf-8]
    env: { LC_ALL: C }
    steps:
      - for: ['"é€😀"']
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/64-bit-integers
    rule: Integers above 2^53 stay exact.
    cause: The integer is rounded, because JSON numbers are read as floats.
    optional: true
    steps:
      - for: ["9007199254740993", "-9223372036854775808"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/huge-integers
    rule: Integers beyond 64 bits stay exact.
    cause: The integer is rounded, because the language has no big integers.
    optional: true
    steps:
      - for: ["123456789012345678901234567890"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/whole-floats
    rule: 1.0 stays a float. A fields grouping on Storm tells it from 1.
    cause: The language has one type of number.
    optional: true
    steps:
      - for: ["1.0", "-0.0", "1.0E21"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/non-finite
    rule: NaN and the infinities pass through, spelt as Python spells them.
    cause: Its JSON library keeps to the standard, which has no such numbers.
    optional: true
    steps:
      - for: ["NaN", "Infinity", "-Infinity"]
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/nul
    rule: A string may hold U+0000.
    cause: The language's strings end at a NUL.
    optional: true
    steps:
      - for: ['"a\u0000b"']
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/lone-surrogate
    rule: A string may hold half of a surrogate pair, as Java's and JavaScript's can.
    cause: The language's strings hold only valid Unicode.
    optional: true
    steps:
      - for: ['"a\ud800b"']
        tuple: '["echo",$value]'
        expect: *echoed

  - id: values/deep-nesting
    rule: A value may be nested 128 deep.
    cause: Its JSON library has a lower limit.
    optional: true
    steps:
      - for:
          [
            "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]",
          ]
        tuple: '["echo",$value]'
        expect: *echoed
