// Runs Weka's J48 for tests/variants/weka.py.
// Each line of input is an ARFF file, a tab, and J48's options. Each line of output is the
// seconds that the fit took, the number of nodes, and every row's class probabilities.

import java.io.*;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class Weka {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] fields = line.split("\t");
            Instances dataset = new Instances(new BufferedReader(new FileReader(fields[0])));
            dataset.setClassIndex(dataset.numAttributes() - 1);
            J48 model = new J48();
            model.setOptions(fields[1].split(" "));
            long start = System.nanoTime();
            model.buildClassifier(dataset);
            StringBuilder output = new StringBuilder();
            output.append((System.nanoTime() - start) / 1e9 + " " + model.measureTreeSize());
            for (int row = 0; row < dataset.numInstances(); row++)
                for (double probability : model.distributionForInstance(dataset.instance(row)))
                    output.append(" " + probability);
            System.out.println(output);
        }
    }
}
