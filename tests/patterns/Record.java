import java.math.*;
import java.text.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.regex.*;

/**
 * Prints awkward cases with the JDK's answers: `java Record.java SEED ROUNDS`, on Java 21.
 * A line is a JSON array of strings: the kind, the inputs, and the answer, which is null for a failure.
 */
public class Record {
    static Random random;

    public static void main(String[] args) {
        random = new Random(Long.parseLong(args[0]));
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            decimals();
            dates();
            numbers();
            regexes();
        }
    }

    static int range(int low, int high) { return low + random.nextInt(high - low + 1); }
    static boolean chance(int percent) { return random.nextInt(100) < percent; }
    /** One of the choices, which `~` separates. */
    static String pick(String choices) {
        String[] all = choices.split("~", -1);
        return all[random.nextInt(all.length)];
    }
    static String some(int low, int high, String choices) {
        StringBuilder text = new StringBuilder();
        for (int count = range(low, high); count > 0; count--) text.append(pick(choices));
        return text.toString();
    }
    static String spoil(String text, String choices) {
        int at = range(0, text.length());
        return text.substring(0, at) + pick(choices) + text.substring(Math.min(at + range(0, 1), text.length()));
    }

    static String record(Callable<Object> question, Object... inputs) {
        String answer;
        try {
            Object value = question.call();
            answer = value instanceof BigDecimal d ? d.stripTrailingZeros().toPlainString() : value.toString();
        } catch (Exception failure) {
            answer = null;
        }
        StringJoiner line = new StringJoiner(",", "[", "]");
        for (Object input : inputs) line.add(json(input.toString()));
        System.out.println(line.add(answer == null ? "null" : json(answer)));
        return answer == null ? "" : answer;
    }

    static String json(String text) {
        StringBuilder out = new StringBuilder("\"");
        for (char c : text.toCharArray())
            out.append(c < ' ' || c > '~' ? String.format("\\u%04x", (int) c) : c == '"' || c == '\\' ? "\\" + c : c);
        return out + "\"";
    }

    static String decimal() {
        String digits = chance(12)
            ? pick("0~1~2~5~8~1024~9223372036854775807~9223372036854775808~170141183460469231731687303715884105727~170141183460469231731687303715884105728")
            : some(1, Integer.parseInt(pick("2~4~4~9~19~20~40~90")), pick("a~b~c").equals("a") ? pick("0~9~5") + "~0~0~5~9" : "0~1~2~3~4~5~6~7~8~9");
        String exponent = chance(25) ? "" : "E" + (chance(75) ? range(-8, 1) : range(-90, 45));
        return pick("~~-") + digits + exponent;
    }

    static void decimals() {
        String a = decimal(), b = decimal(), mode = pick("HALF_UP~HALF_EVEN");
        BigDecimal x = new BigDecimal(a), y = new BigDecimal(b);
        RoundingMode rounding = RoundingMode.valueOf(mode);
        MathContext digits = new MathContext(38, rounding);
        int places = chance(70) ? x.scale() - range(0, 3) : range(-45, 45), power = range(-9, 12);
        String text = some(0, 6, "0~1~25~.~-~+~e~E~,~ "), function = pick("floor~ceil~whole");
        double value = Double.parseDouble(a);
        record(() -> x.divide(y, digits), "div", a, b, mode);
        switch (range(0, 10)) {
            case 0 -> record(() -> x.add(y), "add", a, b);
            case 1 -> record(() -> x.subtract(y), "sub", a, b);
            case 2 -> record(() -> x.multiply(y), "mul", a, b);
            case 3 -> record(() -> x.remainder(y), "rem", a, b);
            case 4 -> record(() -> x.compareTo(y), "cmp", a, b);
            case 5 -> record(() -> x.sqrt(digits), "sqrt", a, mode);
            case 6 -> record(() -> x.setScale(places, rounding), "round", a, places, mode);
            case 7 -> record(() -> power < 0 ? BigDecimal.ONE.divide(x.pow(-power), digits) : x.pow(power), "pow", a, power, mode);
            case 8 -> record(() -> x.setScale(0, function.equals("floor") ? RoundingMode.FLOOR : function.equals("ceil") ? RoundingMode.CEILING : rounding).longValueExact(), function, a, mode);
            case 9 -> record(() -> BigDecimal.valueOf(value), "float", a);
            default -> { if (!text.matches(".*[eE][-+]?\\d{3}.*")) record(() -> new BigDecimal(text), "decimal", text); }
        }
    }

    static void dates() {
        String zone = pick("UTC~Europe/Amsterdam~America/New_York~Australia/Lord_Howe~Asia/Kathmandu~America/Sao_Paulo~America/St_Johns");
        String fields = "y~yy~yyyy~yyyy~YY~YYYY~M~MM~MMM~LLLL~w~ww~W~D~DDD~d~dd~F~E~EEEE~u~a~H~HH~k~K~h~hh~m~mm~ss~S~SSS~Z~X~XX~XXX~G";
        StringBuilder built = new StringBuilder(pick("~~yyyy ~yyyy-MM-dd "));
        for (int count = range(1, 6); count > 0; count--) built.append(pick(fields)).append(pick(" ~ ~ ~-~:~~/~'T'~''"));
        if (zone.matches("UTC|.*Amsterdam|.*York") && chance(10)) built.insert(0, pick("z ~zzzz "));
        String pattern = chance(4) ? spoil(built.toString(), "'~b~XXX~T") : built.toString(), firstDay = pick("SUNDAY~SUNDAY~MONDAY~SATURDAY");
        Instant near = LocalDate.of(range(1980, 2060), 1, 1).atStartOfDay(ZoneOffset.UTC).toInstant();
        var change = ZoneId.of(zone).getRules().nextTransition(near.plusSeconds(range(0, 30_000_000)));
        long at = chance(25) && change != null ? change.toEpochSecond() * 1000 + range(-4, 4) * 1_800_000L
            : near.toEpochMilli() + range(-800_000_000, 800_000_000) * (chance(40) ? 1L : 20L);
        boolean lenient = chance(40);
        Callable<SimpleDateFormat> format = () -> {
            GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.US);
            calendar.setGregorianChange(new Date(Long.MIN_VALUE));
            calendar.setFirstDayOfWeek(DayOfWeek.valueOf(firstDay).getValue() % 7 + 1);
            calendar.setLenient(lenient);
            SimpleDateFormat result = new SimpleDateFormat(pattern, Locale.US);
            result.setCalendar(calendar);
            result.set2DigitYearStart(Date.from(Instant.parse("2027-06-15T12:00:00Z").atZone(ZoneId.of(zone)).minusYears(80).toInstant()));
            return result;
        };
        String written = record(() -> format.call().format(new Date(at)), "write-date", pattern, zone, firstDay, at);
        String text = chance(45) ? spoil(written, "0~1~2~3~7~9~~ ~-") : chance(15) ? written.toLowerCase() : written;
        try {
            // Java has no local mean time, so zones differ from IANA's in early years.
            Date read = format.call().parse(text);
            if (read.getTime() < (zone.equals("UTC") ? -62e12 : -4e11) || read.getTime() > 25e13) return;
        } catch (Exception failure) {
            // A failure is an answer too.
        }
        record(() -> format.call().parse(text).getTime(), "read-date", pattern, zone, firstDay, lenient, text);
    }

    static void numbers() {
        String affixes = "~~~~~~$~\u00a4~\u00a4\u00a4 ~%~\u2030~-~'#'~''~ kg~(~)";
        String number = some(0, 4, "#~#~,#") + some(0, 2, "0~0~,0") + (chance(65) ? "." + some(0, 2, "0") + some(0, 3, "#") : "") + (chance(20) ? pick("E0~E00") : "");
        String built = pick(affixes) + number + pick(affixes) + (chance(20) ? ";" + pick(affixes) + number + pick(affixes) : "");
        String pattern = chance(15) ? spoil(built, "0~#~,~.~'~%~E~x~") : built, mode = pick("HALF_UP~HALF_EVEN");
        String tag = chance(75) ? "en-US" : pick("nl-NL~de-AT~de-CH~fr-FR~fr-CH~sv-SE~en-AU~ja");
        String value = pick("~~-") + some(1, chance(80) ? 6 : 45, "0~1~2~4~5~5~9~9") + "E" + range(-9, 2);
        java.util.function.Function<String, DecimalFormat> format = language -> {
            DecimalFormat result = new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.forLanguageTag(language)));
            result.setRoundingMode(RoundingMode.valueOf(mode));
            result.setParseBigDecimal(true);
            return result;
        };
        String written = record(() -> format.apply(tag).format(new BigDecimal(value)), "write-number", pattern, value, tag, mode);
        String text = chance(50) ? spoil(written, ",~.~-~ ~1~E~x~") : written;
        if (!text.matches(".*E-?\\d{4}.*")) record(() -> (BigDecimal) format.apply("en-US").parse(text), "read-number", pattern, text);
    }

    static String regex(int depth) {
        StringBuilder out = new StringBuilder();
        for (int count = range(chance(90) ? 1 : 0, 3); count > 0; count--) {
            if (chance(5)) out.append(pick("(?i)~(?iu)~(?s)~(?m)~(?d)~(?x)~(?U)~(?-i)"));
            if (chance(4)) out.append(pick("(?<=~(?<!") + some(1, 2, "a~b~\\w~.~a?~[ab]{1,2}~^~(?:a|bb)~\\b") + ")");
            if (depth > 0 && chance(30)) out.append(pick("(~(~(?:~(?:~(?>~(?=~(?!~(?i:")).append(regex(depth - 1)).append(")");
            else if (chance(15)) out.append(pick("[~[~[^")).append(some(1, 3, "a~B~a-c~\\d~\\W~-~^~\\]~[ab]~[^b]~a-z&&[^a]~\u00e9~\\p{Lu}~\\n~ ~\\Q-\\E")).append("]");
            else if (chance(25)) out.append(pick("^~$~\\b~\\B~\\A~\\z~\\Z~\\G~\\R~\\1~\\h~\\v~\\S~\\Qa.\\E~\\x61~\\0141~\\u00C9~\\x{1F600}~\\uD83D\\uDE00~\\cJ~\\_~\\pL~\\P{Ll}~\\p{Upper}~\\p{IsLatin}~\\p{Punct}~\\p{InBasicLatin}~\\p{javaLowerCase}~]~}~ "));
            else out.append(pick("a~a~a~b~b~A~.~\\w~\\d~\\s~\u00e9"));
            if (chance(40)) out.append(pick("*~+~?~*~+~?~{2}~{0,2}~{2,}~{0}")).append(pick("~~~?~+"));
        }
        return out + (chance(25) ? "|" + regex(depth - 1) : "");
    }

    static void regexes() {
        String pattern = chance(8) ? spoil(regex(1).replace("\\uD83D\\uDE00", "a"), "(~)~[~]~{~*~\\~-~?~#") : regex(2);
        String text = some(0, 7, chance(50) ? "a~a~b" : "a~a~b~A~B~1~ ~\n~\r\n~\r~-~.~_~\u00e9~\u00c9~\u0301~\u2028");
        String whole = some(0, 3, "a~a~a~b~b~A~1~\n~\u00e9~\ud83d\ude00");
        // Java steps into the middle of a surrogate pair to look behind.
        if (!pattern.contains("(?<")) record(() -> Pattern.matches(pattern, whole), "match", pattern, whole);
        record(() -> Pattern.compile(pattern).matcher(text).replaceAll("<>"), "replace", pattern, text);
    }
}
